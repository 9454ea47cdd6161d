name: prove

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  prove:
    name: Every scenario on Kubernetes ${{ matrix.kubernetes }}, with Docker and the public images
    strategy:
      fail-fast: false
      matrix:
        kubernetes: ["1.33", "1.34", "1.35", "1.36", "1.37"]
    env:
      KUBERNETES: ${{ matrix.kubernetes }}
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
          cache: npm
      - run: npm ci
      - name: Allow two clusters at once
        run: sudo sysctl fs.inotify.max_user_instances=512
      - run: node dist/src/cli/main.js doctor --supply host --kubernetes "$KUBERNETES"
      - run: >-
          node dist/src/cli/main.js prove --supply host --kubernetes "$KUBERNETES"
          --jobs 2 --share 0.25 --share-seed "$GITHUB_RUN_NUMBER"
      - if: always()
        run: node dist/src/cli/main.js down
