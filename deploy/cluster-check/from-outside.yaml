# The address that from-outside.sh gives the node.
zone:
  advertise: {from: annotation, annotation: example.com/public-address}
