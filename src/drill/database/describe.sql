-- Prints one line of JSON, in which each key is a fact about this database or its server. It changes nothing.
SET lock_timeout = '5s';
SET search_path = pg_catalog;
WITH tables AS (
  SELECT c.*, format('%s.%s.%s', current_database(), nspname, relname) AS title
  FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
  WHERE relkind IN ('r', 'p', 'v', 'm') AND relpersistence <> 't' AND nspname !~ '^(pg_|information_schema$)'
), facts (key, value) AS (
  SELECT 'role ' || rolname, concat_ws(' ',
    CASE WHEN rolsuper THEN 'SUPERUSER' END, CASE WHEN rolcreaterole THEN 'CREATEROLE' END,
    CASE WHEN rolcreatedb THEN 'CREATEDB' END, CASE WHEN rolreplication THEN 'REPLICATION' END,
    CASE WHEN rolbypassrls THEN 'BYPASSRLS' END, CASE WHEN rolcanlogin THEN 'LOGIN' END,
    CASE WHEN rolpassword IS NOT NULL THEN 'PASSWORD' END, CASE WHEN rolvaliduntil < 'infinity' THEN 'VALID UNTIL' END,
    CASE WHEN rolconnlimit >= 0 THEN 'CONNECTION LIMIT ' || rolconnlimit END)
  FROM pg_authid WHERE rolname !~ '^pg_'
  UNION ALL
  SELECT 'password ' || rolname, md5(rolpassword) FROM pg_authid WHERE rolpassword IS NOT NULL
  UNION ALL
  SELECT format('membership of %s in %s', member::regrole, roleid::regrole), ''
  FROM pg_auth_members WHERE member::regrole::text !~ '^pg_'
  UNION ALL
  SELECT 'rule ' || concat_ws(' ', type, array_to_string(database, ','), array_to_string(user_name, ','), address, auth_method), ''
  FROM pg_hba_file_rules WHERE auth_method IN ('trust', 'password') AND type <> 'local'
  UNION ALL
  SELECT 'setting ' || name, setting FROM pg_file_settings WHERE sourcefile LIKE '%/postgresql.auto.conf'
  UNION ALL
  SELECT 'waiting ' || name, '' FROM pg_file_settings WHERE sourcefile LIKE '%/postgresql.auto.conf' AND error IS NOT NULL
  UNION ALL
  SELECT 'database ' || datname, concat_ws(' ', 'OWNER', datdba::regrole, datacl) FROM pg_database WHERE datname = current_database()
  UNION ALL
  SELECT 'table ' || title, concat_ws(' ',
    CASE WHEN relkind IN ('v', 'm') THEN 'VIEW' END, CASE WHEN relpersistence = 'u' THEN 'UNLOGGED' END, 'OWNER', relowner::regrole,
    CASE WHEN relrowsecurity THEN 'ROW LEVEL SECURITY' END, nullif(relacl, acldefault('r', relowner)))
  FROM tables
  UNION ALL
  SELECT format('column %s of %s', attname, title), concat_ws(' ',
    format_type(atttypid, atttypmod), CASE WHEN attnotnull THEN 'NOT NULL' END,
    CASE WHEN atthasdef OR attidentity <> '' THEN 'DEFAULT' END)
  FROM tables t JOIN pg_attribute ON attrelid = t.oid WHERE attnum > 0 AND NOT attisdropped
  UNION ALL
  SELECT format('constraint %s of %s', pg_get_constraintdef(c.oid), title), ''
  FROM tables t JOIN pg_constraint c ON conrelid = t.oid WHERE contype <> 'n'
  UNION ALL
  SELECT format('%s (%s) of %s', CASE WHEN indisunique THEN 'constraint UNIQUE' ELSE 'index' END,
    substring(pg_get_indexdef(indexrelid) FROM '\((.*)\)'), title), ''
  FROM tables t JOIN pg_index ON indrelid = t.oid WHERE NOT indisprimary
  UNION ALL
  SELECT format('trigger %s of %s', tgname, title), tgenabled::text
  FROM tables t JOIN pg_trigger ON tgrelid = t.oid WHERE NOT tgisinternal
  UNION ALL
  SELECT format('trigger %s of %s', rulename, title), '' FROM tables t JOIN pg_rewrite ON ev_class = t.oid WHERE ev_type <> '1'
  UNION ALL
  -- The number of rows, and then a digest of each. A larger table has only its number.
  SELECT 'rows ' || title, (xpath('//digests/text()', query_to_xml(format(
    $$SELECT concat_ws(' ', (SELECT count(*) FROM %1$s), CASE WHEN count(*) <= 10000 THEN string_agg(left(md5(r::text), 8), ' ') END) AS digests
      FROM (SELECT * FROM %1$s LIMIT 10001) r$$, oid::regclass), false, false, '')))[1]::text
  FROM tables WHERE relkind = 'r'
)
SELECT jsonb_object_agg(key, value) FROM facts;
