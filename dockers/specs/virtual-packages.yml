# The oldest machine that a lock must run on: Rocky Linux 8, with no GPU.
subdirs:
  linux-64:
    packages: {__glibc: "2.28", __linux: "4.18", __unix: "0"}
  linux-aarch64:
    packages: {__glibc: "2.28", __linux: "4.18", __unix: "0"}
