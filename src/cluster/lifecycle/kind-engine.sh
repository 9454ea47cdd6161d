# kind calls this script as docker or podman while it creates a node. The script passes each command to the real engine.
# kind-create.ts puts these variables before it: engine, flags, seconds, pause, folder and nodes.
if [ "$1" != run ]; then exec "$engine" "$@"; fi
shift
deadline=$(($(date +%s) + seconds))
isInTime() { [ "$(date +%s)" -le "$deadline" ] && kill -0 $PPID 2>/dev/null; }

# The nodes are created in order, so that each gets the address that it had in the saved cluster.
for node in $nodes; do
  case " $* " in *" $node "*) break ;; esac
  while [ ! -e "$folder/created/$node" ] && isInTime; do sleep 0.05; done
done
# This script can outlive kind. A removal of the cluster waits for this file, and then takes its folder away.
touch "$folder/creating/$$" || exit
id=$("$engine" run $flags "$@")
status=$?
rm -f "$folder/creating/$$"
: >"$folder/created/$node"
[ $status = 0 ] || exit $status

# Wait until the node logs that systemd is up. On cgroup v2, a command that runs on the node earlier stays in the root
# cgroup, and then the kubelet cannot start: https://github.com/kubernetes-sigs/kind/issues/2409
# kind waits for the same log line, but only for 30 s, and no setting changes that limit. On cgroup v1 it goes on
# before systemd has started, which is too early for our `systemctl` commands.
deadline=$(($(date +%s) + seconds))
attempts=0
while isInTime && log=$("$engine" logs "$id" 2>&1); do
  case $log in *'Reached target '*'Multi-User System'*)
    : >"$folder/started/$node"
    break
    ;;
  esac
  # A node that is only slow is waited for. One that has exited is left to kind, which says why.
  attempts=$((attempts + 1))
  [ $((attempts % 30)) != 0 ] || [ "$("$engine" inspect --format '{{.State.Running}}' "$id")" = true ] || break
  sleep "$pause"
done

# kind waits here while faultdrill decides whether kubeadm is needed.
while [ -e "$folder/held" ] && [ -e "$folder/started/$node" ] && kill -0 $PPID 2>/dev/null; do sleep 0.05; done
echo "$id"
