# The source of the krew manifest. A release fills in TAG and each SHA256, and writes nodefit.yaml.
apiVersion: krew.googlecontainertools.github.com/v1alpha2
kind: Plugin
metadata:
  name: nodefit
spec:
  version: ${TAG}
  homepage: https://github.com/nodefit/kubectl-nodefit
  shortDescription: Find why pods do not start, and a checked fix
  description: |
    Finds the root cause when pods are Pending or stuck in ContainerCreating,
    when nodes fill unevenly, or when the autoscaler does nothing. It gives the
    evidence, and a fix that it has tried on a model of the cluster.

    It only reads: a live cluster, a dump, a support bundle or pasted text.
  caveats: |
    For tab completion, copy kubectl_complete-nodefit onto your PATH:
      cp "${KREW_ROOT:-$HOME/.krew}"/store/nodefit/*/kubectl_complete-nodefit \
        "${KREW_ROOT:-$HOME/.krew}"/bin
  platforms:
    - selector:
        matchLabels: {os: linux, arch: amd64}
      uri: https://github.com/nodefit/kubectl-nodefit/releases/download/${TAG}/kubectl-nodefit_${TAG}_linux_amd64.tar.gz
      sha256: ${SHA256}
      bin: kubectl-nodefit
    - selector:
        matchLabels: {os: linux, arch: arm64}
      uri: https://github.com/nodefit/kubectl-nodefit/releases/download/${TAG}/kubectl-nodefit_${TAG}_linux_arm64.tar.gz
      sha256: ${SHA256}
      bin: kubectl-nodefit
    - selector:
        matchLabels: {os: darwin, arch: amd64}
      uri: https://github.com/nodefit/kubectl-nodefit/releases/download/${TAG}/kubectl-nodefit_${TAG}_darwin_amd64.tar.gz
      sha256: ${SHA256}
      bin: kubectl-nodefit
    - selector:
        matchLabels: {os: darwin, arch: arm64}
      uri: https://github.com/nodefit/kubectl-nodefit/releases/download/${TAG}/kubectl-nodefit_${TAG}_darwin_arm64.tar.gz
      sha256: ${SHA256}
      bin: kubectl-nodefit
    - selector:
        matchLabels: {os: windows, arch: amd64}
      uri: https://github.com/nodefit/kubectl-nodefit/releases/download/${TAG}/kubectl-nodefit_${TAG}_windows_amd64.zip
      sha256: ${SHA256}
      bin: kubectl-nodefit.exe
    - selector:
        matchLabels: {os: windows, arch: arm64}
      uri: https://github.com/nodefit/kubectl-nodefit/releases/download/${TAG}/kubectl-nodefit_${TAG}_windows_arm64.zip
      sha256: ${SHA256}
      bin: kubectl-nodefit.exe
