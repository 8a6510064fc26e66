# Moves the guest of instance.yaml to another node.
apiVersion: kubevirt.io/v1
kind: VirtualMachineInstanceMigration
metadata:
  name: move-solo
spec:
  vmiName: solo
