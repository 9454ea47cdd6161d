# Runs the query in $1 in each database of the PostgreSQL server in this container, as a superuser. It exits 3 if none
# can log in. Images differ in their socket's folder, their superuser and the variable that has its password.
query=$1
run() { psql --no-psqlrc --no-password --quiet --no-align --tuples-only --set ON_ERROR_STOP=1 "$@"; }
list="SELECT datname FROM pg_database WHERE datallowconn AND NOT datistemplate AND current_setting('is_superuser') = 'on'"
export PGOPTIONS='-c log_statement=none -c log_min_duration_statement=-1 -c statement_timeout=60s'
for PGHOST in /var/run/postgresql /tmp 127.0.0.1; do
  for PGUSER in "${POSTGRES_USER:-postgres}" postgres; do
    for PGPASSWORD in '' "$POSTGRES_POSTGRES_PASSWORD" "$POSTGRESQL_POSTGRES_PASSWORD" "$POSTGRES_PASSWORD"; do
      export PGHOST PGUSER PGPASSWORD
      names=$(run --dbname postgres --command "$list" 2>/dev/null) && [ -n "$names" ] || continue
      printf '%s\n' "$names" | while read -r PGDATABASE; do
        export PGDATABASE
        printf %s "$query" | run || exit 1
      done
      exit
    done
  done
done
exit 3
