# RAPIDS' ci-wheel image, made fit for an Azure container job. `ucxx-build images.build` supplies
# the arguments and the two archives; the build needs no network and no package manager.
ARG BASE_IMAGE
FROM ${BASE_IMAGE}

# The agent starts the container as root, with a command of its own, and then adds its user.
USER root
ENTRYPOINT []

ARG IDENTITY BASE_KIND BASE_NAME BASE_DIGEST BASE_CONTENT LOCK_HASH TOOLS
# For ucxx-build inside the container, where labels cannot be seen.
ENV UCXX_BUILD_IMAGE_ID=${IDENTITY} \
    UCXX_BUILD_IMAGE_KIND=wheel \
    UCXX_BUILD_IMAGE_BASE=${BASE_KIND}
LABEL org.opencontainers.image.base.name=${BASE_NAME} \
      org.opencontainers.image.base.digest=${BASE_DIGEST} \
      ucxx-build.base-content=${BASE_CONTENT} \
      ucxx-build.identity=${IDENTITY} \
      ucxx-build.lock=${LOCK_HASH} \
      ucxx-build.tools=${TOOLS}

# gdb, and a Python for ucxx-build that is not on PATH.
ADD tools.tar /opt/ucxx-build/
RUN ["bash", "/opt/ucxx-build/libexec/finish-image.sh", "/pyenv"]

# Last, because it changes most often.
ADD ucxx-build.tar /opt/ucxx-build/
