version: 0.1
storage:
  filesystem:
    rootdirectory: /srv/registry
  maintenance:
    uploadpurging:
      enabled: false
