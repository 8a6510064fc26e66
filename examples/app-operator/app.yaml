apiVersion: v1
kind: Secret
metadata:
  name: shop-keys
data:
  API_KEY: Zmlyc3Q=
---
apiVersion: example.com/v1
kind: App
metadata:
  name: shop
spec:
  image: nginx
  replicas: 2
  port: 80
  secretName: shop-keys
  env:
    GREETING: hello
