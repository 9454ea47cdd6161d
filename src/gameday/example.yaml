# A game day. Run it with: faultdrill gameday FILE
name: Our first game day

# Each team gets a cluster of its own, and a link.
teams:
  - Red
  - Blue

# The facilitator opens each round, for all teams at once. `faultdrill list` shows the scenarios.
rounds:
  - scenario: label-typo
    minutes: 15

  - scenario: stale-target-port
    minutes: 30
    # All teams get the same seed. 0 is the textbook case; without one, it is drawn.
    seed: 0
    # A solved round is worth 100 points. These are taken off for each fault's four hints.
    hintCosts: [5, 10, 15, 40]

  - scenario: mystery
    # How many faults are drawn onto the app, from 1 to 6.
    faults: 2
    minutes: 40
