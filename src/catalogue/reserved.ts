/**
 * A user's scenario cannot have one of these ids. This list must not grow, because a user
 * may already have a scenario with the id of a newer built-in one.
 */
export const reservedIds = `mystery
  broken-cluster-dns crashing-backend dead-webhook dropped-labels dropped-packets
  finished-container headless-port hidden-port hostpath-uid ingress-backend-port
  ipv6-only-bind label-typo loopback-bind missing-named-port missing-scheduler
  mutating-policy operator-owned-service quota-init-container rbac-wrong-namespace secret-newline
  selector-mismatch selector-too-wide service-link-collision srv-as-port stale-subpath
  stale-target-port stopped-kubelet three-layers udp-as-tcp wrong-readiness-probe`.split(/\s+/);
