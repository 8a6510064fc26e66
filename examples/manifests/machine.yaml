# A guest that can be stopped and started. It is created stopped.
apiVersion: kubevirt.io/v1
kind: VirtualMachine
metadata:
  name: desk
spec:
  runStrategy: Halted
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
