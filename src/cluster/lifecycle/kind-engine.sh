# kind calls this script as docker or podman while it creates a node. The script passes each command to the real engine.
# kind-create.ts puts these variables before it: engine, flags, seconds, pause and started.
if [ "$1" != run ]; then exec "$engine" "$@"; fi
shift
id=$("$engine" run $flags "$@") || exit

# Wait until the node logs that systemd is up. On cgroup v2, a command that runs on the node earlier stays in the root
# cgroup, and then the kubelet cannot start: https://github.com/kubernetes-sigs/kind/issues/2409
# kind waits for the same log line, but only for 30 s, and no setting changes that limit.
deadline=$(($(date +%s) + seconds))
while [ "$(date +%s)" -le "$deadline" ] && log=$("$engine" logs "$id" 2>&1); do
  case $log in *'Reached target '*'Multi-User System'* | *'detected cgroup v1'*)
    : >"$started/$id"
    break
    ;;
  esac
  sleep "$pause"
done
echo "$id"
