# Two VMs alike. Unlike a replica set's guests, each keeps its name and its disks across restarts.
apiVersion: pool.kubevirt.io/v1beta1
kind: VirtualMachinePool
metadata:
  name: herd
spec:
  replicas: 2
  selector:
    matchLabels: {app: herd}
  virtualMachineTemplate:
    metadata:
      labels: {app: herd}
    spec:
      runStrategy: Always
      template:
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
