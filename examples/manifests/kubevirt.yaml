# Tells virt-operator to install KubeVirt.
apiVersion: kubevirt.io/v1
kind: KubeVirt
metadata:
  name: kubevirt
  namespace: kubevirt
spec:
  uninstallStrategy: BlockUninstallIfWorkloadsExist
