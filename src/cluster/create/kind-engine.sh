# kind calls this script as docker or podman while it creates a node. It passes every command on to the real engine.
# The lines above it set: engine, flags, seconds, pause and started.
if [ "$1" != run ]; then exec "$engine" "$@"; fi
shift
id=$("$engine" run $flags "$@") || exit

# On cgroup v2 a command that runs on the node before this line is logged stays in the root cgroup, and then the kubelet
# cannot start: https://github.com/kubernetes-sigs/kind/issues/2409
# kind waits for the same line, but gives up after 30 s, which no setting changes.
deadline=$(($(date +%s) + seconds))
while [ "$(date +%s)" -le "$deadline" ] && log=$("$engine" logs "$id" 2>&1); do
  case $log in *'Reached target '*'Multi-User System'* | *'detected cgroup v1'*)
    : >"$started"
    break
    ;;
  esac
  sleep "$pause"
done
echo "$id"
