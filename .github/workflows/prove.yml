name: prove

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    name: The linter, the type checker and the tests
    if: github.event_name == 'push' || github.event_name == 'pull_request'
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
          cache: npm
      - run: npm ci
      - run: npm run lint
      - run: npm run typecheck
      - name: Install the shells that the tests use
        run: sudo apt-get update && sudo apt-get install -y tmux zsh fish
      - name: Allow several clusters at once
        run: sudo sysctl fs.inotify.max_user_instances=512
      - run: npm test

  change:
    name: The scenarios that the change affects, with Docker and the public images
    if: github.event_name == 'push' || github.event_name == 'pull_request'
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    env:
      CI_BASE: ${{ github.event.pull_request.base.sha || (!github.event.created && !github.event.forced && github.event.before) || '' }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-node@v4
        with:
          node-version: 20
          cache: npm
      - run: npm ci
      - name: Allow two clusters at once
        run: sudo sysctl fs.inotify.max_user_instances=512
      - run: npx jiti scripts/ci/main.ts "$RUNNER_TEMP"
      - run: cut -d ' ' -f 2- "$RUNNER_TEMP/proofs" | xargs -L 1 npm
        shell: bash
      - if: always()
        run: node dist/src/cli/main.js down

  nightly:
    name: Everything on Kubernetes ${{ matrix.kubernetes }}, shard ${{ matrix.shard }}
    if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
    strategy:
      fail-fast: false
      matrix:
        kubernetes: ["1.33", "1.34", "1.35", "1.36", "1.37"]
        shard: [1/3, 2/3, 3/3]
    env:
      KUBERNETES: ${{ matrix.kubernetes }}
      SHARD: ${{ matrix.shard }}
    runs-on: ubuntu-24.04
    timeout-minutes: 120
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
      - name: Every fix and shortcut, on another seed each night
        run: >-
          node dist/src/cli/main.js prove --supply host --kubernetes "$KUBERNETES"
          --jobs 2 --shard "$SHARD" --seed "$GITHUB_RUN_NUMBER"
      - name: A sample of mysteries
        run: >-
          node dist/src/cli/main.js prove mystery --supply host --kubernetes "$KUBERNETES"
          --jobs 2 --shard "$SHARD" --seed "$GITHUB_RUN_NUMBER" --sample 12
      - if: always()
        run: node dist/src/cli/main.js down
