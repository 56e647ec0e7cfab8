# RAPIDS' ci-wheel image, made fit for an Azure container job. `ucxx-build images.build` supplies
# the arguments and the two archives; the build needs no network and no package manager.
# Steps are few, since on some storage drivers each one walks the whole image.
ARG BASE_IMAGE
FROM ${BASE_IMAGE}

# The agent starts the container as root, with a command of its own, and then adds its user.
USER root
ENTRYPOINT []

# The release in the base's tag, which cannot be seen from inside.
ARG RELEASE

# Let any uid install into /pyenv. Changing a file's mode copies the whole file into this layer,
# and installers replace files instead of writing to them. So this opens only the folders, the
# files that others could not read or run, and the few that are written in place.
RUN find /pyenv/ \( -type d ! -perm -777 -o -type f \( ! -perm -o=r -o -perm -u=x ! -perm -o=x \
        -o -path "/pyenv/shims/*" -o -path /pyenv/version \) \) \
        -exec chmod a+rwX {} + \
    && echo "${RELEASE}" >/etc/ucxx-build-release \
    && mkdir -p /usr/local/bin \
    && ln -sf /opt/ucxx-build/bin/gdb /opt/ucxx-build/bin/ucxx-build /usr/local/bin/

ARG IDENTITY BASE_KIND BASE_NAME BASE_DIGEST BASE_CONTENT LOCK_HASH TOOLS VERSION
# For ucxx-build inside the container, where labels cannot be seen.
ENV UCXX_BUILD_IMAGE_ID=${IDENTITY} \
    UCXX_BUILD_IMAGE_KIND=wheel \
    UCXX_BUILD_IMAGE_BASE=${BASE_KIND}
LABEL org.opencontainers.image.base.name=${BASE_NAME} \
      org.opencontainers.image.base.digest=${BASE_DIGEST} \
      ucxx-build.base-content=${BASE_CONTENT} \
      ucxx-build.identity=${IDENTITY} \
      ucxx-build.lock=${LOCK_HASH} \
      ucxx-build.tools=${TOOLS} \
      ucxx-build.version=${VERSION}

# gdb, and ucxx-build with a Python that is not on PATH.
ADD tools.tar ucxx-build.tar /opt/ucxx-build/
