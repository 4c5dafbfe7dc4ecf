# The context is a folder that holds a static Linux build of the plugin.
FROM scratch
COPY kubectl-nodefit /
USER 65532
ENTRYPOINT ["/kubectl-nodefit"]
