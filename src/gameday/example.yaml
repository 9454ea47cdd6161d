# A game day. Run it with: faultdrill gameday FILE
name: Our first game day

# Each team gets its own cluster and its own link.
teams:
  - Red
  - Blue

# The facilitator starts each round for all teams at once. `faultdrill list` shows the scenarios.
rounds:
  - scenario: label-typo
    minutes: 15

  - scenario: stale-target-port
    minutes: 30
    # All teams get the same seed. 0 is the standard variant. Without a seed, a random one is used.
    seed: 0
    # A solved round is worth 100 points. Each fault has four hints, which cost this many points.
    hintCosts: [5, 10, 15, 40]

  - scenario: mystery
    # How many random faults the app gets, from 1 to 6.
    faults: 2
    # The pool that the faults are drawn from. The default is v1.
    pool: v1
    minutes: 40

  # A duel: each team breaks a healthy app, and then fixes another team's break. It needs two or more teams.
  # - duel: shop
  #   breakMinutes: 10
  #   minutes: 20
