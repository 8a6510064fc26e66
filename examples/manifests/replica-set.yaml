# Two guests alike. One that fails is replaced.
apiVersion: kubevirt.io/v1
kind: VirtualMachineInstanceReplicaSet
metadata:
  name: fleet
spec:
  replicas: 2
  selector:
    matchLabels: {app: fleet}
  template:
    metadata:
      labels: {app: fleet}
    spec:
      terminationGracePeriodSeconds: 5
      networks:
        - {name: lan, pod: {}}
      volumes:
        - name: system
          containerDisk: {image: images.example.test/guest:1}
      domain:
        memory: {guest: 256Mi}
        devices:
          disks:
            - {name: system, disk: {bus: virtio}}
          interfaces:
            - {name: lan, masquerade: {}}
