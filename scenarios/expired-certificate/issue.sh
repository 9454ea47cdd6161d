# Creates an authority and three certificates, and prints each file as its name and its content in base64.
cd "$(mktemp -d)"
touch index
cat >config <<EOT
[req]
distinguished_name = any
[any]
commonName = supplied
[authority]
basicConstraints = critical, CA:true
[ca]
default_ca = own
[own]
database = index
new_certs_dir = .
rand_serial = yes
unique_subject = no
default_md = sha256
policy = any
copy_extensions = copy
EOT
request() { openssl req -config config -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes "$@"; }
midnight() { date -u -d "$1 days" +%Y%m%d000000Z; }
issue() {
  request -subj "/CN=$2" -addext "subjectAltName=DNS:$2" -keyout "$1.key" -out request
  openssl ca -config config -batch -notext -cert ca.crt -keyfile ca.key -in request -out "$1.crt" \
    -startdate "$(midnight "$3")" -enddate "$(midnight "$4")"
}
{
  request -x509 -extensions authority -days 3650 -subj '/CN=Internal CA' -keyout ca.key -out ca.crt
  issue old api -90 0
  issue new api -10 80
  issue other admin -5 85
} >/dev/null 2>&1
for file in ca.crt old.* new.* other.*; do echo "$file $(base64 -w 0 "$file")"; done
