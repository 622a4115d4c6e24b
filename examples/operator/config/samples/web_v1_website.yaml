apiVersion: web.example.com/v1
kind: Website
metadata:
  name: shop
spec:
  image: nginx:1.29
  replicas: 2
