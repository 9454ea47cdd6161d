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

# Prints the rules that no part of Kubernetes keeps in order, as the arguments that would delete them.
rules() {
  while read -r line; do
    case $line in
    \**) table=${line#\*} ;;
    '-A KUBE-'* | *'-j KUBE-'* | ':KUBE-'* | *CNI-* | *KIND-* | :*ACCEPT*) ;;
    -A*) echo "-t $table -D${line#-A}" ;;
    :*) echo "-t $table ${line% *}" ;;
    *incompatible*) echo "$line" ;;
    esac
  done
}
iptables-save | rules | lines rule

# The sysctls of the node's own namespaces. The others belong to the machine. The kernel sets the two that are left out.
cd /proc/sys
find net fs/mqueue kernel/*name kernel/msgm* kernel/sem kernel/shm[am]* -name 'veth*' -prune -o -name nf_log -prune -o \
  -type f -perm -u+rw ! -name tcp_fastopen_key -exec grep -sH '' {} + |
  sed 's/\t/ /g; s/^/sysctl /; s/:/\t/' | tr '\n' '\0'

{
  nft list tables | grep -Ev ' ip6? (filter|nat|mangle|raw)$|kindnet|kube-|cni' || true
  # While a pod's interface is being created or removed, its route shows the interface's index instead of its name.
  ip route show table all | grep -Ev ' dev (veth|if[0-9])|table local|expires'
  ip rule
  ip -6 rule 2>/dev/null || true
  ip -o address show scope global | awk '$2 !~ /^(veth|if[0-9])/ { print "address", $2, $4 }'
  ip neighbour show nud permanent
  ip xfrm policy 2>/dev/null || true
  tc qdisc 2>/dev/null | grep -v '^qdisc noqueue' | sed 's/ refcnt [0-9]*//'
  ethtool --show-features eth0 2>/dev/null | sed -n 's/^[[:space:]]*\([a-z0-9-]*\): on$/feature \1/p'

  # Pods' interfaces come and go, so only one that differs from a new one is listed.
  ip -o link show up | awk -v usual="$(jq '.plugins[0].mtu // empty' $cni 2>/dev/null)" \
    '$2 !~ /^veth/ || (usual != "" && $5 != usual) { print "link", $2, $3 ~ /NOARP/ ? "noarp" : "arp", $4, $5, $6 }'
  { grep -sH '' net/ipv4/conf/default/* net/ipv4/conf/veth*/* || true; } |
    awk -F '[/:]' '$4 == "default" { usual[$5] = $6 } $6 != usual[$5] && $5 != "route_localnet"'

  case $(iptables --version) in *legacy*) other=nft ;; *) other=legacy ;; esac
  for save in ip6tables-save iptables-$other-save ip6tables-$other-save; do
    $save 2>/dev/null | rules | sed "s/^/$save /"
  done
} | lines network

findmnt --raw --noheadings --output TARGET,VFS-OPTIONS |
  grep -Ev '^/(sys|proc|dev|run|tmp|kind|var/lib/(kubelet|containerd|volumes))/' | lines mount
