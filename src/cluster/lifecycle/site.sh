# Gives the node some settings of its own, as a real node has. None of them is at fault in any drill.
# Without them, the only firewall rule or drop-in file would be the cause, and removing all of them would cost nothing.
mkdir -p /etc/site /etc/systemd/system/kubelet.service.d

cat >/etc/site/firewall.rules <<'END'
*filter
-A FORWARD -d 169.254.169.254/32 -m comment --comment "pods must not read the cloud credentials" -j DROP
-A FORWARD -s 10.244.0.0/16 ! -d 10.0.0.0/8 -p tcp --dport 25 -m comment --comment "mail goes through the relay" -j DROP
COMMIT
END

cat >/etc/systemd/system/site-firewall.service <<'END'
[Unit]
Description=The security team's firewall rules

[Service]
Type=oneshot
RemainAfterExit=yes
ExecStart=/bin/sh -c 'iptables-restore --wait --noflush /etc/site/firewall.rules'

[Install]
WantedBy=multi-user.target
END

cat >/etc/systemd/system/kubelet.service.d/20-logging.conf <<'END'
[Service]
LogRateLimitIntervalSec=30s
LogRateLimitBurst=20000
END

# This also makes systemd read the drop-in file.
systemctl enable --now --quiet site-firewall
