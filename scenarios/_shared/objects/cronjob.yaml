apiVersion: batch/v1
kind: CronJob
metadata:
  name: ${job}
  labels:
    team: search
spec:
  schedule: "0 3 1 1 *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      template:
        metadata:
          labels:
            app: ${job}
            part-of: ${name}
            team: search
        spec:
          restartPolicy: Never
          securityContext:
            runAsUser: 1000
          containers:
            - name: ${job}
              image: ${image}
              args: [batch]
              env:
                - name: APP_NAME
                  value: ${job}
              resources:
                limits:
                  memory: 128Mi
