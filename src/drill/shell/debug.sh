# Opens a toolbox beside a pod, in an ephemeral container that shares the pod's network and sees the app's processes.
# The lines before this set `toolbox` to the image, and `profile` to a profile of `kubectl debug`.
usage() {
  echo 'Usage: debug POD [-n NAMESPACE] [-c CONTAINER] [-- COMMAND...]'
  echo 'Opens a shell with curl, dig and ss beside the pod. POD may also be a workload, such as deployment/NAME.'
}
refuse() { echo "$1" >&2; usage >&2; exit 2; }

pod='' namespace='' target=''
while [ $# -gt 0 ]; do
  case $1 in
  -h | --help) usage; exit 0 ;;
  -n | --namespace) [ $# -gt 1 ] || refuse "$1 needs a name."; namespace=$2; shift ;;
  -c | --container) [ $# -gt 1 ] || refuse "$1 needs a name."; target=$2; shift ;;
  --namespace=*) namespace=${1#*=} ;;
  --container=*) target=${1#*=} ;;
  -it | -ti | -i | -t) ;;
  --) shift; break ;;
  -*) refuse "debug has no option $1. For other options, use \`kubectl debug\`." ;;
  *) [ -z "$pod" ] || break; pod=$1 ;;
  esac
  shift
done
[ -n "$pod" ] || refuse 'Name a pod. `kubectl get pods` lists them.'

k() { kubectl ${namespace:+--namespace "$namespace"} "$@"; }
show() { k get "$1" --output "go-template=$2"; }

case $pod in
pod/* | pods/* | po/*) pod=${pod#*/} ;;
*/*)
  selector=$(show "$pod" '{{range $key, $value := or .spec.selector.matchLabels .spec.selector}},{{$key}}={{$value}}{{end}}') || exit
  newest=$(k get pods --selector "${selector#,}" --sort-by .metadata.creationTimestamp --output name | tail -n 1)
  [ -n "$selector" ] && [ -n "$newest" ] || { echo "$pod has no pod." >&2; exit 1; }
  pod=${newest#*/} ;;
esac

facts=$(show "pod/$pod" '{{.status.phase}}{{range .spec.containers}} {{.name}}{{end}}') || exit
[ "${facts%% *}" = Running ] || { echo "Pod $pod is ${facts%% *}, and a toolbox needs a running pod. Try \`kubectl describe pod $pod\`." >&2; exit 1; }
containers=${facts#* }
target=${target:-${containers%% *}}
case " $containers " in *" $target "*) ;; *) refuse "Pod $pod has no container $target. It has: $containers." ;; esac

running() { show "pod/$pod" "{{range .status.$1}}{{if .state.running}}{{println .name}}{{end}}{{end}}"; }
# An ephemeral container cannot be removed, so one that still runs is used again.
name=$(running ephemeralContainerStatuses | grep -E -m 1 "^toolbox-[0-9]+-$target\$")
if [ -z "$name" ]; then
  name=$(printf %.63s "toolbox-$$-$target")
  # A container that is not running has no processes to share.
  running containerStatuses | grep -qx "$target" || target=''
  echo 'Starting a toolbox…' >&2
  # On success, kubectl only warns that a pod which is not root cannot use every capability.
  said=$(k debug "$pod" --quiet --profile "$profile" --image "$toolbox" --container "$name" ${target:+--target "$target"} -- sleep 86400 2>&1) ||
    { echo "$said" >&2; exit 1; }
  tries=0
  until running ephemeralContainerStatuses | grep -qx "$name"; do
    [ $((tries += 1)) -le 150 ] || { echo "The toolbox did not start. \`kubectl describe pod $pod\` says why." >&2; exit 1; }
    sleep 0.4
  done
fi

[ $# -gt 0 ] || set -- bash
[ -t 0 ] && [ -t 1 ] && tty=--tty || tty=''
k exec --stdin $tty "$pod" --container "$name" -- "$@"
