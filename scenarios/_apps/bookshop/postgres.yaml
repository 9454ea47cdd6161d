apiVersion: v1
kind: ConfigMap
metadata:
  name: postgres-config
  labels:
    team: shop
data:
  start.sh: |
    # Creates the database on an empty volume, and then starts the server.
    set -eu
    settings="-c config_file=/etc/postgresql/postgresql.conf"
    if [ ! -e "$PGDATA" ]; then
      # The folder gets its name only at the end, in case this is interrupted.
      new=$PGDATA.new
      rm -rf "$new"
      initdb -D "$new" --username postgres --auth reject --locale C --encoding UTF8 --no-sync --no-instructions --wal-segsize 1
      postgres --single -D "$new" $settings postgres >/dev/null <<END
    CREATE ROLE bookshop LOGIN PASSWORD '$APP_PASSWORD'
    CREATE DATABASE bookshop OWNER bookshop STRATEGY file_copy
    END
      restore=$(dirname "$PGDATA")/restore.sql
      cat /etc/postgresql/schema.sql $(ls "$restore" 2>/dev/null) | postgres --single -D "$new" $settings bookshop >/dev/null
      mv "$new" "$PGDATA"
      rm -f "$restore"
    fi
    exec postgres $settings
  schema.sql: |
    SET ROLE bookshop;
    CREATE TABLE orders (id serial PRIMARY KEY, book text NOT NULL, placed timestamptz NOT NULL DEFAULT now());
    CREATE TABLE heartbeats (id text, at timestamptz DEFAULT now());
  postgresql.conf: |
    listen_addresses = '*'
    hba_file = '/etc/postgresql/pg_hba.conf'
    max_connections = 40
    shared_buffers = 16MB
    min_wal_size = 4MB
    max_wal_size = 16MB
    # This is a practice database. Never turn this off for real data.
    fsync = off
    log_checkpoints = off
  pg_hba.conf: |
    local all all trust
    host all all all scram-sha-256
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: postgres-data
  labels:
    team: shop
spec:
  storageClassName: local-disk
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 1Gi
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: postgres
  labels:
    app: postgres
    team: shop
spec:
  replicas: 1
  serviceName: postgres
  selector:
    matchLabels:
      app: postgres
  template:
    metadata:
      labels:
        app: postgres
        team: shop
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 15
      securityContext:
        runAsUser: 999
        runAsGroup: 999
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: postgres
          image: ${postgres}
          command: [sh]
          args: [/etc/postgresql/start.sh]
          env:
            - name: PGDATA
              value: /var/lib/postgresql/data/pgdata
            - name: APP_PASSWORD
              valueFrom:
                secretKeyRef:
                  name: postgres-login
                  key: password
          ports:
            - name: postgres
              containerPort: 5432
          readinessProbe:
            exec:
              command: [pg_isready, --quiet, --host, 127.0.0.1]
            periodSeconds: 2
            timeoutSeconds: 5
          resources:
            requests:
              # A busy node shares its processor by the requests, and PostgreSQL starts a process for each connection.
              cpu: 100m
              memory: 48Mi
            limits:
              memory: 256Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: config
              mountPath: /etc/postgresql
            - name: data
              mountPath: /var/lib/postgresql/data
      volumes:
        - name: config
          configMap:
            name: postgres-config
        - name: data
          persistentVolumeClaim:
            claimName: postgres-data
---
apiVersion: v1
kind: Service
metadata:
  name: postgres
  labels:
    app: postgres
    team: shop
spec:
  selector:
    app: postgres
  ports:
    - name: postgres
      port: 5432
      targetPort: postgres
