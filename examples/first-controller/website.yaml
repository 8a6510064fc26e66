apiVersion: example.com/v1
kind: Website
metadata:
  name: blog
spec:
  image: nginx
  replicas: 2
