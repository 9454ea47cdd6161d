apiVersion: batch/v1
kind: CronJob
metadata:
  name: prices
  labels:
    team: shop
spec:
  schedule: "* * * * *"
  concurrencyPolicy: Forbid
  successfulJobsHistoryLimit: 1
  jobTemplate:
    spec:
      template:
        metadata:
          labels:
            app: prices
            team: shop
        spec:
          restartPolicy: Never
          automountServiceAccountToken: false
          terminationGracePeriodSeconds: 1
          securityContext:
            runAsUser: 999
            runAsNonRoot: true
          containers:
            - name: prices
              image: ${image}
              command:
                - sh
                - -c
                - until psql -c 'UPDATE prices SET refreshed = now()'; do echo 'trying again'; sleep 3; done
              env:
                - name: PGHOST
                  value: ${PGHOST}
                - name: PGDATABASE
                  value: ${PGDATABASE}
                - name: PGUSER
                  value: bookshop
                - name: PGPASSWORD
                  valueFrom:
                    secretKeyRef:
                      name: postgres-login
                      key: password
              resources:
                limits:
                  memory: 64Mi
