# Pushes the node's copy of an image to the registry, once for each release. registry.ts puts these before it: image,
# url and curl. Each line of `releases` has a tag, and the variables that the release adds to the image as a JSON list.
ctr='ctr --namespace k8s.io'

upload() {
  location=$($curl -X POST -D - "$url/blobs/uploads/" | tr -d '\r' | sed -n 's/^[Ll]ocation: //p')
  $curl -H 'Content-Type: application/octet-stream' -H 'Expect:' -T - "$location&digest=$1"
}

manifest=$($ctr content get "$($ctr images list "name==$image" | awk 'NR == 2 { print $3 }')")
for layer in $(printf %s "$manifest" | jq -r '.layers[].digest'); do
  $ctr content get "$layer" | upload "$layer"
done

printf '%s\n' "$releases" | while read -r tag variables; do
  config=$($ctr content get "$(printf %s "$manifest" | jq -r .config.digest)" | jq -c ".config.Env += $variables")
  digest=sha256:$(printf %s "$config" | sha256sum | cut -d' ' -f1)
  printf %s "$config" | upload "$digest"
  printf %s "$manifest" |
    jq -c ".config.digest = \"$digest\" | .config.size = $(printf %s "$config" | wc -c)" |
    $curl -X PUT -H "Content-Type: $(printf %s "$manifest" | jq -r .mediaType)" --data-binary @- "$url/manifests/$tag"
done
