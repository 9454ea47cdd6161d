# Lets no connection leave the node. NetworkPolicies cannot do this: they act late, and not on the node's own network.
cat >/etc/site/no-way-out.nft <<'END'
table inet no_way_out {
  set tried {
    type ipv4_addr . ipv4_addr . inet_service
    flags dynamic
    size 1024
  }
  # It returns only for a packet that would open a connection to the outside.
  chain inside {
    oifname "lo" accept
    oifname "veth*" accept
    ct direction reply accept
    icmpv6 type { nd-neighbor-solicit, nd-neighbor-advert } accept
    ct state invalid drop
    # A Service's port that does not exist stays silent, as it does on any cluster.
    ip daddr { 10.96.0.0/16, 10.244.0.0/16 } drop
    meta l4proto { tcp, udp } add @tried { ip saddr . ip daddr . th dport }
  }
  chain refuse {
    jump inside
    meta l4proto tcp reject with tcp reset
    reject
  }
  chain forward {
    type filter hook forward priority filter - 10
    goto refuse
  }
  # For the node's own request to a Service, this hook still sees the interface of the address before translation.
  chain output {
    type filter hook output priority filter - 10
    ct status dnat accept
    goto refuse
  }
  chain postrouting {
    type filter hook postrouting priority filter - 10
    jump inside
    drop
  }
  # Docker answers here, and asks the resolver of the machine.
  chain input {
    type filter hook input priority filter - 10
    ip daddr 127.0.0.11 reject
  }
}
END

cat >/etc/systemd/system/no-way-out.service <<'END'
[Unit]
Description=Keeps the pods of an adopted app away from the network of this machine
Before=containerd.service kubelet.service

[Service]
Type=oneshot
RemainAfterExit=yes
ExecStart=/bin/sh -c 'nft --file /etc/site/no-way-out.nft'

[Install]
RequiredBy=containerd.service
END

nft --check --file /etc/site/no-way-out.nft
systemctl enable --now --quiet no-way-out
