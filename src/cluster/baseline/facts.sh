# Prints the node state that a player can change and that a healthy node does not change by itself.
# Each fact is "TYPE NAME<tab>VALUE", followed by a zero byte.
lines() { sed "s/^/$1 /; s/\$/\t/" | tr '\n' '\0'; }

# kindnet writes this file again 10 s after each of its starts. The runtime reads it at once, so only its content counts.
cni=/etc/cni/net.d/10-kindnet.conflist
[ ! -f $cni ] || printf 'file %s\t%s %s\0' $cni "$(stat -c '%a %u:%g' $cni)" "$(jq -cS . $cni 2>&1 | cksum)"

# The pattern for /tmp skips short-lived files of a starting kubelet, an exec, a terminal and an image volume.
files() {
  find / /var /tmp /run/systemd/system -xdev \( \
    -path $cni -type f -o -path $cni.temp -o \
    -path /var/lib/containerd -o -path /var/lib/etcd -o -path /var/lib/cni -o -path /var/lib/systemd -o \
    -path /var/lib/as-made -o -path /var/lib/volumes -o -path /kind/layers -o -path /var/log -o -path /var/cache -o -name 'systemd-private-*' -o \
    -regex '/tmp/\(kubelet-detect-safe-umount\|runc-process\|pty\|ctd-volume\)[0-9]+' -o \
    -path '/var/lib/kubelet/*' ! -name 'config.yaml*' ! -name 'kubeadm-flags.env*' \
    \) -prune -o -type f -printf 'file %p\t%m %U:%G %s %T@\0' -o -printf 'file %p\t%m %U:%G %y %l\0'
}
# If a file goes while find runs, find lists the rest and then fails. -ignore_readdir_race prevents only some of that.
{ errors=$(files 2>&1 >&3); } 3>&1 ||
  if [ $? != 1 ] || printf '%s\n' "$errors" | grep -v ': No such file or directory$' >&2; then exit 1; fi

systemctl list-units --type service,timer --state running,waiting --no-legend --plain |
  cut -d' ' -f1 | grep -Ev '^(systemd-|dbus|console-getty)' | lines unit

# A process that was started by hand is not in a systemd slice.
session=$(ps -o sid= -p $$)
ps -eww -o pid=,sid=,cgroup= |
  while read -r pid sid cgroup; do
    case $cgroup in *.slice*) continue ;; esac
    if [ "$pid" = 1 ] || [ "$sid" -eq "$session" ]; then continue; fi
    # ps also shows no slice for a process that is exiting. Such a process is gone by now, or has PF_EXITING (4).
    stat=$(cat "/proc/$pid/stat" 2>/dev/null) || continue
    set -- ${stat##*) }
    if [ $(($7 & 4)) = 0 ]; then echo "$pid"; fi
  done | lines process

iptables-save | while read -r line; do
  case $line in
  \**) table=${line#\*} ;;
  '-A KUBE-'* | *'-j KUBE-'* | ':KUBE-'* | *CNI-* | *KIND-* | :*ACCEPT*) ;;
  -A*) echo "-t $table -D${line#-A}" ;;
  :*) echo "-t $table ${line% *}" ;;
  esac
done | lines rule

{
  nft list tables | grep -Ev ' ip6? (filter|nat|mangle|raw)$|kindnet|kube-|cni' || true
  # While a pod's interface is being created or removed, its route shows the interface's index instead of its name.
  ip route | grep -Ev ' dev (veth|if[0-9])'
  ip rule
  grep '' /proc/sys/net/ipv4/ip_forward /proc/sys/net/ipv4/conf/all/rp_filter /dev/null
} | lines network
