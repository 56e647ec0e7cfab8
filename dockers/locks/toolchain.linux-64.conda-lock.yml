# Written by `ucxx-build images.lock`. Do not edit.
# Spec and lock together: 3a675cadcf374dfa412ddc8645d3a74dc60c2e736c6012806dc8eb2ee2a62085
version: 1
package:
- name: _openmp_mutex
  version: '4.5'
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgomp: '>=7.5.0'
  url: linux-64/_openmp_mutex-4.5-20_gnu.conda
  hash:
    sha256: 1dd3fffd892081df9726d7eb7e0dea6198962ba775bd88842135a4ddb4deb3c9
- name: _python_abi3_support
  version: '1.0'
  dependencies:
    cpython: ''
    python-gil: ''
  url: noarch/_python_abi3_support-1.0-hd8ed1ab_3.conda
  hash:
    sha256: 2a7204314663eeda5dec482a956f0e2eaf289bd5b9953eaaaad0e81aa64638f2
- name: annotated-types
  version: 0.8.0
  dependencies:
    python: '>=3.10'
    typing-extensions: '>=4.0.0'
  url: noarch/annotated-types-0.8.0-pyhd8ed1ab_0.conda
  hash:
    sha256: b8fcb994134d3918d1c64a9d62f4168ff85d5bfb89e698102fe4ed679fe0df24
- name: anyio
  version: 4.15.1
  dependencies:
    idna: '>=2.8'
    python: ''
    typing_extensions: '>=4.16.0'
  url: noarch/anyio-4.15.1-pyh5ded981_1.conda
  hash:
    sha256: fc25a84c9c1ad4b48c136ad2363100e8b0faa3b0ab8985e61c9c8fa0b3431945
- name: archspec
  version: 0.2.6
  dependencies:
    python: '>=3.10'
  url: noarch/archspec-0.2.6-pyhd8ed1ab_0.conda
  hash:
    sha256: de2753aa37f1328171be054c93668f6efc14a0b32d3321139a92e09e23292a98
- name: backports.zstd
  version: 1.8.0
  dependencies:
    python: ''
    libgcc: '>=15'
    __glibc: '>=2.17,<3.0.a0'
    python_abi: 3.12.* *_cp312
    zstd: '>=1.5.7,<1.6.0a0'
  url: linux-64/backports.zstd-1.8.0-py312h3f22e6b_0.conda
  hash:
    sha256: cc868eb4cf1fba1b4ff6686250136d0cf4cfedec9b4029b6e3b3f592da1cac97
- name: bash
  version: 5.2.37
  dependencies:
    readline: '>=8.2,<9.0a0'
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=13'
  url: linux-64/bash-5.2.37-h4be8908_0.conda
  hash:
    sha256: a0ce6ed2b346501be1fcae415e4df04618f822834902dc22174a350ae39c791e
- name: binutils
  version: 2.46.1
  dependencies:
    binutils_impl_linux-64: '>=2.46.1,<2.46.2.0a0'
  url: linux-64/binutils-2.46.1-default_h4852527_103.conda
  hash:
    sha256: 1198587b78b20fa00ee397d4ea1bdb5098b08100c08ad7b3e6d10912cd487466
- name: binutils_impl_linux-64
  version: 2.46.1
  dependencies:
    ld_impl_linux-64: 2.46.1 default_hbd61a6d_103
    sysroot_linux-64: ''
    zstd: '>=1.5.7,<1.6.0a0'
  url: linux-64/binutils_impl_linux-64-2.46.1-default_hfdba357_103.conda
  hash:
    sha256: 98f9ddc6dc5d56a824b7eaea5bab6ad4bb47642288fc70d6b1b4024ac39d5595
- name: boltons
  version: 26.2.0
  dependencies:
    python: '>=3.11'
  url: noarch/boltons-26.2.0-pyhd8ed1ab_0.conda
  hash:
    sha256: 8fd76dc72d31a8688159039cfbb17eabe21c65792a96b5245be04e5887c2291c
- name: brotli-python
  version: 1.2.1
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=15'
    libstdcxx: '>=15'
    python: '>=3.12,<3.13.0a0'
    python_abi: 3.12.* *_cp312
  url: linux-64/brotli-python-1.2.1-py312he9c40d5_0.conda
  hash:
    sha256: eaefe3a5d0dc0e586b38ea943c406b768cd4fa5886c424f88039526fc31ab62e
- name: bzip2
  version: 1.0.8
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=14'
  url: linux-64/bzip2-1.0.8-hda65f42_10.conda
  hash:
    sha256: 1a0d382c515ebf55f8ee1f38c8b81bc95af5c2acc42ad53b66bc5df932032f96
- name: c-ares
  version: 1.34.8
  dependencies:
    libgcc: '>=15'
    __glibc: '>=2.17,<3.0.a0'
  url: linux-64/c-ares-1.34.8-hebe6cf0_2.conda
  hash:
    sha256: 9c37cc233238adf366ea75b0e845662a5be07ceadf62e458183516369340274b
- name: ca-certificates
  version: 2026.10.18
  dependencies:
    __unix: ''
  url: noarch/ca-certificates-2026.10.18-hbd8a1cb_0.conda
  hash:
    sha256: d65aa0c8990f34e1e86e6b505c8a149fea6cfbfcccef087a77c0bcb0b4fbe159
- name: cached-property
  version: 2.0.1
  dependencies:
    cached_property: '>=2.0.1,<2.0.2.0a0'
  url: noarch/cached-property-2.0.1-pyhcf101f3_0.conda
  hash:
    sha256: 39358005c3cc44d8315ed79789b18a960d69365be979970cc6bae8f7a6177703
- name: cached_property
  version: 2.0.1
  dependencies:
    python: ''
  url: noarch/cached_property-2.0.1-pyhcf101f3_0.conda
  hash:
    sha256: 4bd96dab5a434e4ee59fb6910cae704d4c5b453907d4886272a9943d37e42b6f
- name: certifi
  version: 2026.10.18
  dependencies:
    python: '>=3.11'
  url: noarch/certifi-2026.10.18-pyhd8ed1ab_1.conda
  hash:
    sha256: 73d5de1c8e6f19fa6e4917da64f68870ed5642061b60811d1d08232ea4387673
- name: charset-normalizer
  version: 3.5.2
  dependencies:
    python: ''
    libgcc: '>=15'
    __glibc: '>=2.17,<3.0.a0'
    _python_abi3_support: 1.*
    cpython: '>=3.9'
  url: linux-64/charset-normalizer-3.5.2-h1114479_0.conda
  hash:
    sha256: e4f04b45d68716fcc47c808aeacbf165f6f295fb91bd20b91aa38942b8d2cdc6
- name: cmake
  version: 4.4.4
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=15'
    libstdcxx: '>=15'
    ncurses: '>=6.6,<7.0a0'
    libexpat: '>=2.8.5,<3.0a0'
    libcurl: '>=8.22.0,<9.0a0'
    rhash: '>=1.4.6,<2.0a0'
    liblzma: '>=5.8.3,<6.0a0'
    libzlib: '>=1.3.2,<2.0a0'
    zstd: '>=1.5.7,<1.6.0a0'
    libuv: '>=1.52.1,<2.0a0'
    bzip2: '>=1.0.8,<2.0a0'
  url: linux-64/cmake-4.4.4-hff7ac6b_0.conda
  hash:
    sha256: 1c04749bc4a45d5712ba81d7bf38204f6f3a53803b8c223571e7a0a1e1dbbebf
- name: colorama
  version: 0.4.6
  dependencies:
    python: '>=3.9'
  url: noarch/colorama-0.4.6-pyhd8ed1ab_1.conda
  hash:
    sha256: ab29d57dc70786c1269633ba3dff20288b81664d3ff8d21af995742e2bb03287
- name: conda
  version: 26.7.3
  dependencies:
    archspec: '>=0.2.3'
    backports.zstd: '>=1.3.0'
    boltons: '>=23.0.0'
    charset-normalizer: ''
    conda-package-handling: '>=2.2.0'
    distro: '>=1.5.0'
    frozendict: '>=2.4.2'
    menuinst: '>=2'
    msgpack-python: '>=1.1.1'
    packaging: '>=23.0'
    platformdirs: '>=3.10.0'
    pluggy: '>=1.6.0'
    pycosat: '>=0.6.3'
    python: ''
    requests: '>=2.28.0,<3'
    ruamel.yaml: '>=0.11.14,<0.20'
    setuptools: '>=60.0.0'
    tqdm: '>=4'
    truststore: '>=0.8.0'
    conda-libmamba-solver: '>=26.4.1'
    conda-lockfiles: '>=0.2.0'
    conda-pypi: '>=0.10.1'
    conda-rattler-solver: '>=0.1.1'
    conda-self: '>=0.2.0'
    python_abi: 3.12.* *_cp312
  url: linux-64/conda-26.7.3-py312h20c3967_0.conda
  hash:
    sha256: 39559ebffce2df36b37d6489e47911d934ebae67eee3c03dfc0ad35e1f7fb4b4
- name: conda-gcc-specs
  version: 14.4.0
  dependencies:
    gcc_impl_linux-64: '>=14.4.0,<14.4.1.0a0'
  url: linux-64/conda-gcc-specs-14.4.0-h611768e_7.conda
  hash:
    sha256: ea4f824f54077a8d28f42165ba1120b7e93a82d6ee271b72f59b05c2585f6233
- name: conda-index
  version: 0.13.0
  dependencies:
    python: ''
    backports.zstd: '>=1.3.0'
    conda: '>=25'
    conda-package-streaming: '>=0.12.0'
    jinja2: ''
    msgpack-python: '>=1.1.1'
    ruamel.yaml: ''
  url: noarch/conda-index-0.13.0-pyh5ded981_0.conda
  hash:
    sha256: 3629dea4698cf120bb62ac9b6908c9182902a62d743f7d81bb8ecfb42d45fcbe
- name: conda-libmamba-solver
  version: 26.7.0
  dependencies:
    python: ''
    libmambapy: '>=2.0.0,!=2.6.2'
    boltons: '>=23.0.0'
  url: noarch/conda-libmamba-solver-26.7.0-pyhcf101f3_0.conda
  hash:
    sha256: b7cc67470a361330edd8d9e331cafd4807dd77bc766ca197a3783ed3db66dfeb
- name: conda-lockfiles
  version: 0.2.2
  dependencies:
    conda: '>=26.3.0'
    pydantic: '>=2.12.5,<3'
    python: '>=3.11'
    ruamel.yaml: ''
  url: noarch/conda-lockfiles-0.2.2-pyhd8ed1ab_0.conda
  hash:
    sha256: d5ab401d80ae2d0782e2ad27f44d25b2f9476e7469f28bec6c99d2da37ac7fac
- name: conda-package-handling
  version: 2.6.0
  dependencies:
    python: ''
    conda-package-streaming: '>=0.13.0'
    backports.zstd: '>=1.1.0'
    requests: ''
  url: noarch/conda-package-handling-2.6.0-pyh5ded981_0.conda
  hash:
    sha256: 34b3c276e8426d851c62b905014ef4c05cfcc090f052d7ec4da1dda53e10bc57
- name: conda-package-streaming
  version: 0.13.0
  dependencies:
    backports.zstd: ''
    python: '>=3.10'
  url: noarch/conda-package-streaming-0.13.0-pyhd8ed1ab_0.conda
  hash:
    sha256: af3b666ea6043a146901cd151d6201126bbe19af8307b58fb175015e3710064c
- name: conda-pypi
  version: 0.13.0
  dependencies:
    python: ''
    packaging: ''
    unearth: ''
    python-build: ''
    python-installer: '>=1.0'
    platformdirs: ''
    conda-index: '>=0.13.0'
    conda-package-streaming: '>=0.11'
  url: noarch/conda-pypi-0.13.0-pyh5ded981_0.conda
  hash:
    sha256: b95c9f3be8859b37433520f95fe5c0d788c1dc089b295bb23f9824176ceaf509
- name: conda-rattler-solver
  version: 0.2.0
  dependencies:
    python: ''
    conda: '>=26.7.0'
    py-rattler: '>=0.26.0,<0.27.0a0'
  url: noarch/conda-rattler-solver-0.2.0-pyh5ded981_0.conda
  hash:
    sha256: 2b458c32b2380f02a4462524a28300d53f885c5dcc07cfa4660ed0e60c253009
- name: conda-self
  version: 0.3.0
  dependencies:
    conda: '>=26.1.1'
    python: '>=3.11'
  url: noarch/conda-self-0.3.0-pyhd8ed1ab_0.conda
  hash:
    sha256: ba6e0a634471934a5d2e4ef264c0ff012c8be9c4d0e9dafb5ad7abdf57fa199a
- name: coreutils
  version: '9.11'
  dependencies:
    libgcc: '>=14'
    __glibc: '>=2.17,<3.0.a0'
  url: linux-64/coreutils-9.11-h280c20c_0.conda
  hash:
    sha256: 6b19fb6c45302bdd6c97c5ac219e14bcbb7d9055c758e79d8a2577e705a933f0
- name: cpp-expected
  version: 1.3.1
  dependencies:
    libstdcxx: '>=14'
    libgcc: '>=14'
    __glibc: '>=2.17,<3.0.a0'
  url: linux-64/cpp-expected-1.3.1-h171cf75_1.conda
  hash:
    sha256: 6a905f317b93104444dc74875933a7cdf65fa14ae05dd6485ece6ffd9d0b5e89
- name: cpython
  version: 3.12.15
  dependencies:
    python: '>=3.12,<3.13.0a0'
    python_abi: '* *_cp312'
  url: noarch/cpython-3.12.15-py312hd8ed1ab_2.conda
  hash:
    sha256: 69444bf2d39b7385194cf3481ed1910f39a5d0c86c8f6ca3884e761f6e6dedee
- name: distro
  version: 1.9.0
  dependencies:
    python: '>=3.9'
  url: noarch/distro-1.9.0-pyhd8ed1ab_1.conda
  hash:
    sha256: 5603c7d0321963bb9b4030eadabc3fd7ca6103a38475b4e0ed13ed6d97c86f4e
- name: findutils
  version: 4.10.0
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=14'
  url: linux-64/findutils-4.10.0-h86094a7_1.conda
  hash:
    sha256: 337a7c66a482be047a4eb4378086f54b152cc1623b1e6f3b8c6e458833b96db2
- name: fmt
  version: 12.1.0
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=14'
    libstdcxx: '>=14'
  url: linux-64/fmt-12.1.0-h76c4fd7_1.conda
  hash:
    sha256: 25d14a197601fdd616f2e501431b52887e69b31e7defbc1679381d718357ceb7
- name: frozendict
  version: 2.4.7
  dependencies:
    python: ''
  url: noarch/frozendict-2.4.7-pyh851646a_2.conda
  hash:
    sha256: 32b75b9a3097c4156ba5070739bbfdcc0bc23890c0faa0dbff569ecb16b8f44f
- name: gawk
  version: 5.4.1
  dependencies:
    gmp: '>=6.3.0,<7.0a0'
    mpfr: '>=4.2.2,<5.0a0'
    libgcc: '>=14'
    __glibc: '>=2.17,<3.0.a0'
    readline: '>=8.3,<9.0a0'
    libasprintf: '>=0.25.1,<1.0a0'
    libgettextpo: '>=0.25.1,<1.0a0'
  url: linux-64/gawk-5.4.1-h0a3468a_0.conda
  hash:
    sha256: 0ae20399bc13d1097237cf29653c1f2dd68e37f08b47a9b3cab76f97556a6bfa
- name: gcc
  version: 14.4.0
  dependencies:
    conda-gcc-specs: ''
    gcc_impl_linux-64: 14.4.0 h4b2a866_7
  url: linux-64/gcc-14.4.0-hc6a0c74_7.conda
  hash:
    sha256: 75f254e0fd3f77f7c334e3c12f57e69d2078f87161f668c11531eb7d99d88252
- name: gcc_impl_linux-64
  version: 14.4.0
  dependencies:
    binutils_impl_linux-64: '>=2.46.1'
    libgcc: '>=14.4.0'
    libgcc-devel_linux-64: 14.4.0 hd9a9cd0_107
    libgomp: '>=14.4.0'
    libsanitizer: 14.4.0 hf39dbba_7
    libstdcxx: '>=14.4.0'
    libstdcxx-devel_linux-64: 14.4.0 ha5b54cb_107
    sysroot_linux-64: ''
  url: linux-64/gcc_impl_linux-64-14.4.0-h4b2a866_7.conda
  hash:
    sha256: fe3d0c2cbd59755ddd8364c79b8e1a09b3125581d9df07170f102bc150740632
- name: gdb
  version: '17.1'
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    gmp: '>=6.3.0,<7.0a0'
    libgcc: '>=14'
    libgfortran: ''
    libgfortran5: '>=14.3.0'
    libiconv: '>=1.18,<2.0a0'
    liblzma: '>=5.8.1,<6.0a0'
    liblzma-devel: ''
    libstdcxx: '>=14'
    libzlib: '>=1.3.1,<2.0a0'
    mpfr: '>=4.2.1,<5.0a0'
    ncurses: '>=6.5,<7.0a0'
    pygments: ''
    python: '>=3.12,<3.13.0a0'
    python_abi: 3.12.* *_cp312
    readline: '>=8.3,<9.0a0'
    six: ''
    zlib: ''
    zstd: '>=1.5.7,<1.6.0a0'
  url: linux-64/gdb-17.1-py312hca88191_0.conda
  hash:
    sha256: 157726588062433d4618c220939846ccbf5d4f22dc85b47b51b0344a995f6415
- name: git
  version: 2.56.0
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libcurl: '>=8.22.0,<9.0a0'
    libexpat: '>=2.8.5,<3.0a0'
    libgcc: '>=15'
    libiconv: '>=1.18,<2.0a0'
    libzlib: '>=1.3.2,<2.0a0'
    openssl: '>=3.5.8,<4.0a0'
    pcre2: '>=10.47,<10.48.0a0'
    perl: 5.*
  url: linux-64/git-2.56.0-pl5440h3795e67_0.conda
  hash:
    sha256: d5654608f2bed18580fa05e22d80093fc746cc70dea1d6a208e7a9f65b1888e0
- name: gmp
  version: 6.3.0
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=14'
    libstdcxx: '>=14'
  url: linux-64/gmp-6.3.0-hfd2156b_3.conda
  hash:
    sha256: f36c336efc874f346a53a9011f67e997f9faac505562cc18c13b6d399cfe61c7
- name: grep
  version: '3.12'
  dependencies:
    libgcc: '>=14'
    __glibc: '>=2.17,<3.0.a0'
    pcre2: '>=10.47,<10.48.0a0'
  url: linux-64/grep-3.12-hbe4e646_1.conda
  hash:
    sha256: 0891ab53fa987a8264a84894303ec848d35d33c8b2b7de83e81aadf4c3999536
- name: gxx
  version: 14.4.0
  dependencies:
    conda-gcc-specs: ''
    gcc: 14.4.0 hc6a0c74_7
    gxx_impl_linux-64: 14.4.0 hc436dd5_7
  url: linux-64/gxx-14.4.0-hc6a0c74_7.conda
  hash:
    sha256: 9a03d5d42b7bdc23a5c3e8b3e8f7d145c7b05f10826387a7665f96d7ee49d77c
- name: gxx_impl_linux-64
  version: 14.4.0
  dependencies:
    gcc_impl_linux-64: 14.4.0 h4b2a866_7
    libstdcxx-devel_linux-64: 14.4.0 ha5b54cb_107
    sysroot_linux-64: ''
    tzdata: ''
  url: linux-64/gxx_impl_linux-64-14.4.0-hc436dd5_7.conda
  hash:
    sha256: 8082bf31bf210f55ab3e69bbc301e5131b8fe2986c743b4d4486d469dc737ac3
- name: gzip
  version: '1.14'
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=13'
  url: linux-64/gzip-1.14-hb9d3cd8_0.conda
  hash:
    sha256: 7f0a85e34c384216448b468ac3af2b3b02b609b488f2ba079ca8443db83c2b22
- name: h11
  version: 0.16.0
  dependencies:
    python: ''
    typing_extensions: ''
  url: noarch/h11-0.16.0-pyhcf101f3_1.conda
  hash:
    sha256: 96cac6573fd35ae151f4d6979bab6fbc90cb6b1fb99054ba19eb075da9822fcb
- name: h2
  version: 4.4.1
  dependencies:
    python: ''
    hyperframe: '>=6.1,<7'
    hpack: '>=4.2,<5'
  url: noarch/h2-4.4.1-pyhcf101f3_0.conda
  hash:
    sha256: 307dd6ec90140c3cf4171071b0e5e870abec314f4565c1edd5bc433e942cdcc0
- name: hpack
  version: 4.2.0
  dependencies:
    python: '>=3.10'
  url: noarch/hpack-4.2.0-pyhd8ed1ab_0.conda
  hash:
    sha256: fdcea5d7cb314485d3907192ef024c704311548c5b0cbeb390cd1951051e29d2
- name: httpcore
  version: 1.0.9
  dependencies:
    python: ''
    h11: '>=0.16'
    h2: '>=3,<5'
    sniffio: 1.*
    anyio: '>=4.0,<5.0'
    certifi: ''
  url: noarch/httpcore-1.0.9-pyh29332c3_0.conda
  hash:
    sha256: 04d49cb3c42714ce533a8553986e1642d0549a05dc5cc48e0d43ff5be6679a5b
- name: httpx
  version: 0.28.1
  dependencies:
    anyio: ''
    certifi: ''
    httpcore: 1.*
    idna: ''
    python: '>=3.9'
  url: noarch/httpx-0.28.1-pyhd8ed1ab_0.conda
  hash:
    sha256: cd0f1de3697b252df95f98383e9edb1d00386bfdd03fdf607fa42fe5fcb09950
- name: hyperframe
  version: 6.1.0
  dependencies:
    python: '>=3.9'
  url: noarch/hyperframe-6.1.0-pyhd8ed1ab_0.conda
  hash:
    sha256: 77af6f5fe8b62ca07d09ac60127a30d9069fdc3c68d6b256754d0ffb1f7779f8
- name: icu
  version: '78.3'
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libstdcxx: '>=14'
    libgcc: '>=14'
  url: linux-64/icu-78.3-py310h44b86e0_2.conda
  hash:
    sha256: 9f07834f0c546ab14d885ce0366285f61f44e326c0edd1fc63b8294e113ae432
- name: idna
  version: '3.20'
  dependencies:
    python: ''
  url: noarch/idna-3.20-pyh5ded981_0.conda
  hash:
    sha256: e044b1ec829e2e24f971fa3f3408eb26f1db836e521a58f08b0fd9a03fee47be
- name: importlib-metadata
  version: 9.0.1
  dependencies:
    python: ''
    zipp: '>=3.20'
  url: noarch/importlib-metadata-9.0.1-pyhcf101f3_0.conda
  hash:
    sha256: 95a074a7d3f58b3494c068d4789c364dcb591c56b70ca6b12f149a540f9aeea4
- name: jinja2
  version: 3.1.6
  dependencies:
    markupsafe: '>=2.0'
    python: ''
  url: noarch/jinja2-3.1.6-pyhcf101f3_1.conda
  hash:
    sha256: fc9ca7348a4f25fed2079f2153ecdcf5f9cf2a0bc36c4172420ca09e1849df7b
- name: kernel-headers_linux-64
  version: 4.18.0
  dependencies: {}
  url: noarch/kernel-headers_linux-64-4.18.0-he073ed8_9.conda
  hash:
    sha256: 41557eeadf641de6aeae49486cef30d02a6912d8da98585d687894afd65b356a
- name: keyutils
  version: 1.6.3
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=15'
  url: linux-64/keyutils-1.6.3-h7cc23a3_1.conda
  hash:
    sha256: dd053c96dcb0dcfd59422aefea9d2fe937a190167f34fba7893ec1e10a7e8963
- name: krb5
  version: 1.22.2
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    keyutils: '>=1.6.3,<2.0a0'
    libedit: '>=3.1.20250104,<4.0a0'
    libgcc: '>=15'
    libstdcxx: '>=15'
    openssl: '>=3.5.7,<4.0a0'
  url: linux-64/krb5-1.22.2-hbc21106_2.conda
  hash:
    sha256: 2a5c38c85e63df84c4e69ee71439841ce570d259ae3060627bb9a49a938d66f4
- name: ld_impl_linux-64
  version: 2.46.1
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    zstd: '>=1.5.7,<1.6.0a0'
  url: linux-64/ld_impl_linux-64-2.46.1-default_hbd61a6d_103.conda
  hash:
    sha256: 901649b1edbe841fd4ee7e2d491a05184ed540eb01cdae506872f344babc1d28
- name: libarchive
  version: 3.8.9
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    bzip2: '>=1.0.8,<2.0a0'
    libgcc: '>=15'
    liblzma: '>=5.8.3,<6.0a0'
    libxml2: ''
    libxml2-16: '>=2.15.3'
    libzlib: '>=1.3.2,<2.0a0'
    lz4-c: '>=1.10.0,<1.11.0a0'
    lzo: '>=2.10,<3.0a0'
    openssl: '>=3.5.7,<4.0a0'
    zstd: '>=1.5.7,<1.6.0a0'
  url: linux-64/libarchive-3.8.9-gpl_h3152399_101.conda
  hash:
    sha256: bfae027a67d02325cd6b75edd60beb67cf24483af9df0ae9ef74d4438e41c806
- name: libasprintf
  version: 0.25.1
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=15'
    libstdcxx: '>=15'
  url: linux-64/libasprintf-0.25.1-h0e23cf9_2.conda
  hash:
    sha256: cd1acde49a1915b7a62a9678bdf42557f083d63f08d4ccc5cd9834553be96eb1
- name: libcurl
  version: 8.23.0
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    krb5: '>=1.22.2,<1.23.0a0'
    libgcc: '>=15'
    libnghttp2: '>=1.68.1,<2.0a0'
    libpsl: '>=0.23.1,<0.24.0a0'
    libssh2: '>=1.11.1,<2.0a0'
    libzlib: '>=1.3.2,<2.0a0'
    openssl: '>=3.5.9,<4.0a0'
    zstd: '>=1.5.7,<1.6.0a0'
  url: linux-64/libcurl-8.23.0-ha042cf0_0.conda
  hash:
    sha256: d2db14d80efb4f2e76e76561c633f1767f7543987f2bcb54a067a9d264d432ab
- name: libedit
  version: 3.1.20260512
  dependencies:
    ncurses: '>=6.6,<7.0a0'
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=14'
  url: linux-64/libedit-3.1.20260512-pl5321h373387f_0.conda
  hash:
    sha256: 45301f14f4eb66da57cfaf2d265f3eeee73f8b07e99614ee3afc5b26eea91126
- name: libev
  version: '4.33'
  dependencies:
    libgcc: '>=14'
    __glibc: '>=2.17,<3.0.a0'
  url: linux-64/libev-4.33-h280c20c_3.conda
  hash:
    sha256: e4418f68d01a6307c4431b585c71b584f40189877364e542ee87deb777f5e85b
- name: libexpat
  version: 2.8.5
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=15'
  url: linux-64/libexpat-2.8.5-hd2095e1_0.conda
  hash:
    sha256: 6de73033a7c5f712c9c5a54124e4581e025691029835e5bceaf10a333a7e7bc0
- name: libffi
  version: 3.7.0
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=15'
  url: linux-64/libffi-3.7.0-h81df57d_1.conda
  hash:
    sha256: c8c7583ef063bc3c430f1d48298e5ad24f796a35c22ed5b14183325825a61106
- name: libgcc
  version: 16.2.0
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    _openmp_mutex: '>=4.5'
  url: linux-64/libgcc-16.2.0-ha9f2e26_7.conda
  hash:
    sha256: e031634c3a928f9594eba868bc46ef5230d6571a364a0c63215b06c4563bfcea
- name: libgcc-devel_linux-64
  version: 14.4.0
  dependencies:
    __unix: ''
  url: noarch/libgcc-devel_linux-64-14.4.0-hd9a9cd0_107.conda
  hash:
    sha256: fb09fdc5d12cc929ff0af73fbd7cf33be7b473a46fe11353a21ec1ffa468c657
- name: libgcc-ng
  version: 16.2.0
  dependencies:
    libgcc: 16.2.0 ha9f2e26_7
  url: linux-64/libgcc-ng-16.2.0-h69a702a_7.conda
  hash:
    sha256: 03b54d7008de080a17cc2174b0e4acd6d06e1c981b2eb19846f46d8f59966034
- name: libgettextpo
  version: 0.25.1
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=15'
    libiconv: '>=1.18,<2.0a0'
  url: linux-64/libgettextpo-0.25.1-h0e23cf9_2.conda
  hash:
    sha256: 58bbdb3ee8ab85fff94435bcf4a335fd5e7b61d4d84f15d9afc8b4207d522ea3
- name: libgfortran
  version: 16.2.0
  dependencies:
    libgfortran5: 16.2.0 h6b99dfc_7
  url: linux-64/libgfortran-16.2.0-h69a702a_7.conda
  hash:
    sha256: 9682ae4dd11487e10b904b3cb3ab6379cad25233d45fdfdf90d54349df244494
- name: libgfortran5
  version: 16.2.0
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=16.2.0'
  url: linux-64/libgfortran5-16.2.0-h6b99dfc_7.conda
  hash:
    sha256: 04dbab12c925b92977bb835dd2f5eda413607afa79f95a554e5a04b07a380322
- name: libgomp
  version: 16.2.0
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
  url: linux-64/libgomp-16.2.0-he0feb66_7.conda
  hash:
    sha256: 92a0bb350c7be6a4eedcb4e111c60aefd176018e6b1c009a6e025dbe9bbcd758
- name: libiconv
  version: '1.18'
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=15'
  url: linux-64/libiconv-1.18-h0cb94f2_3.conda
  hash:
    sha256: f943117edb9cd4d9c61cc972eee5a34291dc55ea7a6e9e38da104995841cbcb6
- name: liblzma
  version: 5.8.3
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=14'
  url: linux-64/liblzma-5.8.3-hb03c661_1.conda
  hash:
    sha256: 9787df8c22a59c9a70d3e5a10db9ad663485e75e9ccc3f09bd092cb7b95e0dab
- name: liblzma-devel
  version: 5.8.3
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=14'
    liblzma: 5.8.3 hb03c661_1
  url: linux-64/liblzma-devel-5.8.3-hb03c661_1.conda
  hash:
    sha256: adef6e8b60afb684110b06b5310977c6836e1c923ce3ec199f45c0f000b42f20
- name: libmamba
  version: 2.5.0
  dependencies:
    cpp-expected: '>=1.3.1,<1.3.2.0a0'
    __glibc: '>=2.17,<3.0.a0'
    libstdcxx: '>=14'
    libgcc: '>=14'
    zstd: '>=1.5.7,<1.6.0a0'
    reproc: '>=14.2,<15.0a0'
    spdlog: '>=1.17.0,<1.18.0a0'
    libarchive: '>=3.8.5,<3.9.0a0'
    openssl: '>=3.5.4,<4.0a0'
    nlohmann_json-abi: ==3.12.0
    fmt: '>=12.1.0,<12.2.0a0'
    simdjson: '>=4.2.4,<4.3.0a0'
    libsolv: '>=0.7.35,<0.8.0a0'
    reproc-cpp: '>=14.2,<15.0a0'
    libcurl: '>=8.18.0,<9.0a0'
    yaml-cpp: '>=0.8.0,<0.9.0a0'
  url: linux-64/libmamba-2.5.0-hd28c85e_0.conda
  hash:
    sha256: ca2d384f30e1582b7c6ae9f1406fb51f993e44c92799e3cabf2130f69c7261d5
- name: libmamba-spdlog
  version: 2.5.0
  dependencies:
    libstdcxx: '>=14'
    libgcc: '>=14'
    __glibc: '>=2.17,<3.0.a0'
    libmamba: '>=2.5.0,<2.6.0a0'
  url: linux-64/libmamba-spdlog-2.5.0-h12fcf84_0.conda
  hash:
    sha256: 75deca8004690aed0985845f734927e48aa49a683ee09b3d9ff4e22ace9e4a8e
- name: libmambapy
  version: 2.5.0
  dependencies:
    python: ''
    libmamba: '>=2.5.0,<2.6.0a0'
    libmamba-spdlog: ==2.5.0 h12fcf84_0
    libstdcxx: '>=14'
    libgcc: '>=14'
    __glibc: '>=2.17,<3.0.a0'
    pybind11-abi: ==11
    openssl: '>=3.5.4,<4.0a0'
    spdlog: '>=1.17.0,<1.18.0a0'
    zstd: '>=1.5.7,<1.6.0a0'
    python_abi: 3.12.* *_cp312
    nlohmann_json-abi: ==3.12.0
    yaml-cpp: '>=0.8.0,<0.9.0a0'
    fmt: '>=12.1.0,<12.2.0a0'
  url: linux-64/libmambapy-2.5.0-py312h1ca65c7_0.conda
  hash:
    sha256: 6dbcc988eb061add6fa16fc3145259fcae54b98d1361ae28a216324bba12ca15
- name: libnghttp2
  version: 1.68.1
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    c-ares: '>=1.34.8,<2.0a0'
    libev: '>=4.33,<5.0a0'
    libgcc: '>=15'
    libstdcxx: '>=15'
    libzlib: '>=1.3.2,<2.0a0'
    openssl: '>=3.5.7,<4.0a0'
  url: linux-64/libnghttp2-1.68.1-h74cf4be_1.conda
  hash:
    sha256: 11a2f54a6f391e25738bce0023e6ef499600147bbcf21c1fa69d2e251b03cc6a
- name: libnsl
  version: 2.0.1
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=13'
  url: linux-64/libnsl-2.0.1-hb9d3cd8_1.conda
  hash:
    sha256: 927fe72b054277cde6cb82597d0fcf6baf127dcbce2e0a9d8925a68f1265eef5
- name: libpsl
  version: 0.23.1
  dependencies:
    libstdcxx: '>=15'
    libgcc: '>=15'
    __glibc: '>=2.17,<3.0.a0'
    icu: '>=78.3,<79.0a0'
  url: linux-64/libpsl-0.23.1-hd9e3e90_1.conda
  hash:
    sha256: 09e8effdc89bc5d021349318d32b85594f5b8d8e3ab8f90a85b81f8fe695a566
- name: libpython
  version: 3.12.15
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=15'
  url: linux-64/libpython-3.12.15-ha57cdbe_2_cpython.conda
  hash:
    sha256: 37017ac4a784c50f1fc73c7b0eb090c7f29f4541c9014c4b4e10daa275488fdd
- name: libsanitizer
  version: 14.4.0
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=14.4.0'
    libstdcxx: '>=14.4.0'
  url: linux-64/libsanitizer-14.4.0-hf39dbba_7.conda
  hash:
    sha256: 7a4c47d699e6e9640aa8061f461ab31e71ba7d41994a451ea1e79a3801e8f6c3
- name: libsolv
  version: 0.7.39
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=15'
    libstdcxx: '>=15'
    libzlib: '>=1.3.2,<2.0a0'
  url: linux-64/libsolv-0.7.39-h72ddc62_1.conda
  hash:
    sha256: c55a7242db95609b6f0b56b49ef2f5c1796060c0a221bbca3d61fbe19bf05add
- name: libsqlite
  version: 3.54.1
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    icu: '>=78.3,<79.0a0'
    libgcc: '>=15'
    libzlib: '>=1.3.2,<2.0a0'
  url: linux-64/libsqlite-3.54.1-h13e7031_0.conda
  hash:
    sha256: 07b3c98282022f05781122d073f84e944bfb4299946e8457ece3ce6c384ff78e
- name: libssh2
  version: 1.11.1
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=14'
    libzlib: '>=1.3.2,<2.0a0'
    openssl: '>=3.5.7,<4.0a0'
  url: linux-64/libssh2-1.11.1-h6154650_1.conda
  hash:
    sha256: 7e463000fa1cba3f3a6597b776f6ab301d425a96e3bc20d0d9d76a3b9f237aa3
- name: libstdcxx
  version: 16.2.0
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: 16.2.0 ha9f2e26_7
  url: linux-64/libstdcxx-16.2.0-h934c35e_7.conda
  hash:
    sha256: fa7018298629fc429971fffd6ecba3d27a7b02e4e890d6a93ea01ffebe8cb745
- name: libstdcxx-devel_linux-64
  version: 14.4.0
  dependencies:
    __unix: ''
  url: noarch/libstdcxx-devel_linux-64-14.4.0-ha5b54cb_107.conda
  hash:
    sha256: a518b2878cecd324082d334d36907156b68074b18736c111b15ff34efcb22aaf
- name: libstdcxx-ng
  version: 16.2.0
  dependencies:
    libstdcxx: 16.2.0 h934c35e_7
  url: linux-64/libstdcxx-ng-16.2.0-hdf11a46_7.conda
  hash:
    sha256: 337f481db36cc357884f05f404ccd1b3a7e0fc1ee48ec5c884e4281d213bc863
- name: libuuid
  version: 2.42.4
  dependencies:
    libgcc: '>=15'
    __glibc: '>=2.17,<3.0.a0'
  url: linux-64/libuuid-2.42.4-hcfc3c73_0.conda
  hash:
    sha256: f34b8d1de9a2bf62476d8608057d9b8a918d97444236dc53a47128f2fae79041
- name: libuv
  version: 1.52.1
  dependencies:
    libgcc: '>=14'
    __glibc: '>=2.17,<3.0.a0'
  url: linux-64/libuv-1.52.1-h280c20c_1.conda
  hash:
    sha256: 67761d0206f84140047a367eaf9befe03a7e157a29ee25aee0047b40801cc6b6
- name: libxcrypt
  version: 4.4.38
  dependencies:
    libgcc: '>=14'
    __glibc: '>=2.17,<3.0.a0'
  url: linux-64/libxcrypt-4.4.38-h280c20c_0.conda
  hash:
    sha256: f7e9292dd219a6435bbb1223da9586c3e70d66d169c5a92f08db3f2127df04e9
- name: libxml2
  version: 2.15.4
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    icu: '>=78.3,<79.0a0'
    libgcc: '>=15'
    libiconv: '>=1.18,<2.0a0'
    liblzma: '>=5.8.3,<6.0a0'
    libxml2-16: 2.15.4 hf3af7cc_1
    libzlib: '>=1.3.2,<2.0a0'
  url: linux-64/libxml2-2.15.4-h7df9aa5_1.conda
  hash:
    sha256: 8c32be9e8720bc413d2b4267517459d7d71fad4a5f398a2aa8319b6d7b8a00e6
- name: libxml2-16
  version: 2.15.4
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    icu: '>=78.3,<79.0a0'
    libgcc: '>=15'
    libiconv: '>=1.18,<2.0a0'
    liblzma: '>=5.8.3,<6.0a0'
    libzlib: '>=1.3.2,<2.0a0'
  url: linux-64/libxml2-16-2.15.4-hf3af7cc_1.conda
  hash:
    sha256: d1906463070c21f3215cd5de93164f31c44d5bac6ae9b5d8f5adf42b1e304039
- name: libzlib
  version: 1.3.2
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
  url: linux-64/libzlib-1.3.2-h25fd6f3_3.conda
  hash:
    sha256: eb8a0db0aa570124f7d2a93d7c7f596e3390df5e047818d873baad32985fc736
- name: lz4-c
  version: 1.10.0
  dependencies:
    libgcc: '>=15'
    libstdcxx: '>=15'
    __glibc: '>=2.17,<3.0.a0'
  url: linux-64/lz4-c-1.10.0-hee9eb32_2.conda
  hash:
    sha256: b8c0e930183e6b7f83cd35ace102f2b8c2f0faae41dc05255dc72f247dfc556a
- name: lzo
  version: '2.10'
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=15'
  url: linux-64/lzo-2.10-hebe6cf0_1003.conda
  hash:
    sha256: a0a1400198e5302d8367f2ed53437ee3cc41dbc463cb481921ce765578780b7a
- name: make
  version: 4.4.1
  dependencies:
    libgcc: '>=15'
    __glibc: '>=2.17,<3.0.a0'
  url: linux-64/make-4.4.1-h1114479_4.conda
  hash:
    sha256: d6a81e5c142d7be6a992f618097351e7996f81a6295045df3f9b4f498e1066a8
- name: mamba
  version: 2.5.0
  dependencies:
    libmamba: '>=2.5.0,<2.6.0a0'
    __glibc: '>=2.17,<3.0.a0'
    reproc-cpp: '>=14.2,<15.0a0'
    reproc: '>=14.2,<15.0a0'
    zstd: '>=1.5.7,<1.6.0a0'
  url: linux-64/mamba-2.5.0-h9835478_0.conda
  hash:
    sha256: f3dc558be3564dde9dd85178c080940af6f7e7d2c6abe14508689fd71e4e3a17
- name: markupsafe
  version: 3.0.4
  dependencies:
    python: ''
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=15'
    python_abi: 3.12.* *_cp312
  url: linux-64/markupsafe-3.0.4-py312h8b7ec3f_1.conda
  hash:
    sha256: a032b34f0c8e63ddb28714ec42f02f51cd6007d64b15a8269873574abe322931
- name: menuinst
  version: 2.4.2
  dependencies:
    python: '>=3.12,<3.13.0a0'
    python_abi: 3.12.* *_cp312
  url: linux-64/menuinst-2.4.2-py312h7900ff3_0.conda
  hash:
    sha256: 7ca3df15b6b23a1b444d768e01a592ae7caa1a5614ba0d6bd909cedc00615e5b
- name: mpfr
  version: 4.2.2
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    gmp: '>=6.3.0,<7.0a0'
    libgcc: '>=15'
  url: linux-64/mpfr-4.2.2-ha2cb11d_1.conda
  hash:
    sha256: 0be79ef2ee536e0c5d3ddb4a52bbae9f26d08560623299f33db2f4c4a17c525a
- name: msgpack-python
  version: 1.2.3
  dependencies:
    python: ''
    __glibc: '>=2.17,<3.0.a0'
    libstdcxx: '>=15'
    libgcc: '>=15'
    python_abi: 3.12.* *_cp312
  url: linux-64/msgpack-python-1.2.3-py312h9be0db6_0.conda
  hash:
    sha256: 46b34715512392aec0478da2b973f88d9340493f82cf7a610918b049b15e31b8
- name: ncurses
  version: '6.6'
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=14'
  url: linux-64/ncurses-6.6-hdb14827_1.conda
  hash:
    sha256: 5d46557214ed184381dafe835b7c94a474a1c3b307a08a250b1ea4779b44ffb3
- name: ninja
  version: 1.13.2
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libstdcxx: '>=14'
    libgcc: '>=14'
  url: linux-64/ninja-1.13.2-h171cf75_1.conda
  hash:
    sha256: 2b5f2e865122f9fc0637f520a7cb22e16b9727b2db6761ee16cb5e6404412c81
- name: nlohmann_json-abi
  version: 3.12.0
  dependencies: {}
  url: noarch/nlohmann_json-abi-3.12.0-h0f90c79_2.conda
  hash:
    sha256: 30d271dd63391e053aa3c393c5d93fb622dec5d50a64107171ee28242660608e
- name: openssl
  version: 3.6.5
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    ca-certificates: ''
    libgcc: '>=15'
  url: linux-64/openssl-3.6.5-h781a0a9_0.conda
  hash:
    sha256: 9c1533f1cf784f0e250919c0c9762d0b0e6bc727a79290ffb7cea1ceca1d038c
- name: packaging
  version: '26.3'
  dependencies:
    python: ''
  url: noarch/packaging-26.3-pyhc364b38_0.conda
  hash:
    sha256: c432626b16768b8dab228bfb706f7060c2d462a21c516d240f68f2f902b5a044
- name: patchelf
  version: 0.17.2
  dependencies:
    libgcc-ng: '>=7.5.0'
    libstdcxx-ng: '>=7.5.0'
  url: linux-64/patchelf-0.17.2-h58526e2_0.conda
  hash:
    sha256: eb355ac225be2f698e19dba4dcab7cb0748225677a9799e9cc8e4cadc3cb738f
- name: pcre2
  version: '10.47'
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    bzip2: '>=1.0.8,<2.0a0'
    libgcc: '>=15'
    libzlib: '>=1.3.2,<2.0a0'
  url: linux-64/pcre2-10.47-h8b3dc9c_1.conda
  hash:
    sha256: 9ebb10a4eb3be51ae67d85c679f5a7a50cb040ed25c783e6331a225ea09991d4
- name: perl
  version: 5.44.0
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=15'
    libxcrypt: '>=4.4.38'
  url: linux-64/perl-5.44.0-1_h7cc23a3_perl5.conda
  hash:
    sha256: 43afad1c27c24ccc40d98461ab7e1648ccac876421a8783167861ae19c4edc83
- name: pip
  version: 26.2.1
  dependencies:
    python: '>=3.10,<3.13.0a0'
    setuptools: ''
    wheel: ''
  url: noarch/pip-26.2.1-pyh8b19718_0.conda
  hash:
    sha256: c205bae42eb11b364fe3663a817cbcbc20a8ef544c6b2ff6f391013487117259
- name: platformdirs
  version: 4.13.0
  dependencies:
    python: ''
  url: noarch/platformdirs-4.13.0-pyh5ded981_0.conda
  hash:
    sha256: e75e5e85e0039c77f8b707baa862f029f25a582ff158bcae36cf361a409eaf59
- name: pluggy
  version: 1.7.0
  dependencies:
    python: ''
  url: noarch/pluggy-1.7.0-pyh5ded981_0.conda
  hash:
    sha256: 34c40106bc3172b3a47656e84837e13a5d4829d413d65f30fb214e7568a09cea
- name: py-rattler
  version: 0.26.0
  dependencies:
    python: ''
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=15'
    openssl: '>=3.5.8,<4.0a0'
    _python_abi3_support: 1.*
    cpython: '>=3.11'
  url: linux-64/py-rattler-0.26.0-py311hc91d8b8_0.conda
  hash:
    sha256: e3faa2431791a589e32a53c70f76f79a22846ddccf0ee243f813ed2aaa537d99
- name: pybind11-abi
  version: '11'
  dependencies: {}
  url: noarch/pybind11-abi-11-hc364b38_1.conda
  hash:
    sha256: 9e7fe12f727acd2787fb5816b2049cef4604b7a00ad3e408c5e709c298ce8bf1
- name: pycosat
  version: 0.6.6
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=14'
    python: '>=3.12,<3.13.0a0'
    python_abi: 3.12.* *_cp312
  url: linux-64/pycosat-0.6.6-py312h4c3975b_3.conda
  hash:
    sha256: 4e8db35a8bae47b64abfff65cb69cdf364010e2543829147d44a8604eaafc4dc
- name: pydantic
  version: 2.14.1
  dependencies:
    typing-inspection: '>=0.4.4'
    typing_extensions: '>=4.16.0'
    python: ''
    annotated-types: '>=0.6.0'
    pydantic-core: ==2.50.1
  url: noarch/pydantic-2.14.1-pyh5ded981_0.conda
  hash:
    sha256: d7cbe20d76f3803e7c36cf6fb42f1a8ce7c74b89f4e9efd678b5353685602621
- name: pydantic-core
  version: 2.50.1
  dependencies:
    python: ''
    typing-extensions: '>=4.6.0,!=4.7.0'
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=15'
    python_abi: 3.12.* *_cp312
  url: linux-64/pydantic-core-2.50.1-py312hc767a74_0.conda
  hash:
    sha256: f8efd457003b59e0872236e537d7fd13ed8d49f8b9b65a364ee3501406db1a15
- name: pygments
  version: 2.21.0
  dependencies:
    python: ''
  url: noarch/pygments-2.21.0-pyhcf101f3_0.conda
  hash:
    sha256: f5f015ff1bc3e1b7fc08eee096b1865234189ae0b82bebdb86a5369116e42fa0
- name: pyproject_hooks
  version: 1.3.3
  dependencies:
    python: '>=3.11'
    tomli: '>=1.1.0'
  url: noarch/pyproject_hooks-1.3.3-pyhd8ed1ab_0.conda
  hash:
    sha256: bb2aebd9f3f3f67c8389fdb5a94e3e8c9325803e00e3b1baaeef22da86e4fe2f
- name: pysocks
  version: 1.7.1
  dependencies:
    __unix: ''
    python: '>=3.9'
  url: noarch/pysocks-1.7.1-pyha55dd90_7.conda
  hash:
    sha256: ba3b032fa52709ce0d9fd388f63d330a026754587a2f461117cac9ab73d8d0d8
- name: python
  version: 3.12.15
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    bzip2: '>=1.0.8,<2.0a0'
    ld_impl_linux-64: '>=2.36.1'
    libexpat: '>=2.8.5,<3.0a0'
    libffi: '>=3.7.0,<3.8.0a0'
    libgcc: '>=15'
    liblzma: '>=5.8.3,<6.0a0'
    libnsl: '>=2.0.1,<2.1.0a0'
    libpython: 3.12.15 ha57cdbe_2_cpython
    libsqlite: '>=3.54.0,<4.0a0'
    libuuid: '>=2.42.4,<3.0a0'
    libxcrypt: '>=4.4.38'
    libzlib: '>=1.3.2,<2.0a0'
    ncurses: '>=6.6,<7.0a0'
    openssl: '>=3.5.9,<4.0a0'
    readline: '>=8.3,<9.0a0'
    tk: '>=8.6.13,<8.7.0a0'
    tzdata: ''
  url: linux-64/python-3.12.15-h5f976f7_2_cpython.conda
  hash:
    sha256: f8a38c33f627c68e35d02cc5a11eff25eadb853791ac40bf9cc569315d25bc54
- name: python-build
  version: 1.6.1
  dependencies:
    python: ''
    colorama: ''
    importlib-metadata: '>=4.6'
    packaging: '>=24.0'
    pyproject_hooks: ''
    tomli: '>=1.1.0'
  url: noarch/python-build-1.6.1-pyhc364b38_0.conda
  hash:
    sha256: 28100eda1e92e786c25753d0ea9def9375d692726d2c76444a040be686b4dd9a
- name: python-gil
  version: 3.12.15
  dependencies:
    cpython: 3.12.15.*
    python_abi: '* *_cp312'
  url: noarch/python-gil-3.12.15-hd8ed1ab_2.conda
  hash:
    sha256: 5369e1ec176100bb10ba6ec38cab261347ea470d95788e52e6008d1a7605165d
- name: python-installer
  version: 1.0.1
  dependencies:
    python: '>=3.10'
  url: noarch/python-installer-1.0.1-pyh332efcf_0.conda
  hash:
    sha256: 9c18fa1ebd0c839b6ea12e99d510a0968c2288cc423185cb34bf7332b97684e9
- name: python_abi
  version: '3.12'
  dependencies: {}
  url: noarch/python_abi-3.12-9_cp312.conda
  hash:
    sha256: ee9c2922e07afc85fc82d5fa82c9ac2c79da3be3283a5e17bf2f2ae38dbd02fb
- name: rattler-build
  version: 0.39.0
  dependencies:
    patchelf: ''
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=13'
    openssl: '>=3.4.1,<4.0a0'
  url: linux-64/rattler-build-0.39.0-h159367c_1.conda
  hash:
    sha256: a2a300747c1427628b95342ed74d0c375fb7753ecba0f8c96087526232cd367f
- name: readline
  version: '8.3'
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=15'
    ncurses: '>=6.6,<7.0a0'
  url: linux-64/readline-8.3-hd6e31c0_1.conda
  hash:
    sha256: 01b3fe073a66e321970d09e04b388708f8cbdca5cdfbfcb7c9eeb470ad10383d
- name: reproc
  version: 14.2.8.post0
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=15'
  url: linux-64/reproc-14.2.8.post0-hee9eb32_0.conda
  hash:
    sha256: fc23277984a1bfff6edfaf4956484f3daa2f6271035050480eddb3c4c9076d46
- name: reproc-cpp
  version: 14.2.8.post0
  dependencies:
    reproc: '>=14.2.8.post0,<14.3.0a0'
    __glibc: '>=2.17,<3.0.a0'
    libstdcxx: '>=15'
    libgcc: '>=15'
  url: linux-64/reproc-cpp-14.2.8.post0-h1c70be6_0.conda
  hash:
    sha256: 86baa58c2aa797fc9c60d8dac7c9b084651464fcad2c6a2bea8036fcc1d3dd7d
- name: requests
  version: 2.34.2
  dependencies:
    python: ''
    certifi: '>=2023.5.7'
    charset-normalizer: '>=2,<4'
    idna: '>=2.5,<4'
    urllib3: '>=1.26,<3'
  url: noarch/requests-2.34.2-pyhcf101f3_0.conda
  hash:
    sha256: 1715246b19c9f85ee022933b4845f2fc14ac9184981b7b7d9b728bec8e9588da
- name: rhash
  version: 1.4.6
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=14'
  url: linux-64/rhash-1.4.6-hb03c661_2.conda
  hash:
    sha256: 186a5b225077ad5f4656966da947d43307101950751ef4a239b455588756b4e1
- name: ruamel.yaml
  version: 0.19.1
  dependencies:
    python: ''
    ruamel.yaml.clib: '>=0.2.15'
  url: noarch/ruamel.yaml-0.19.1-pyhcf101f3_0.conda
  hash:
    sha256: b48bebe297a63ae60f52e50be328262e880702db4d9b4e86731473ada459c2a1
- name: ruamel.yaml.clib
  version: 0.2.15
  dependencies:
    python: ''
    libgcc: '>=15'
    __glibc: '>=2.17,<3.0.a0'
    python_abi: 3.12.* *_cp312
  url: linux-64/ruamel.yaml.clib-0.2.15-py312h1b36aeb_5.conda
  hash:
    sha256: aa66c32c339873a147da91adc07c7f09fb818dc4c9d86d1173bbef00ad136f5d
- name: sccache
  version: 0.11.0
  dependencies:
    libgcc: '>=14'
    __glibc: '>=2.17,<3.0.a0'
    openssl: '>=3.5.4,<4.0a0'
  url: linux-64/sccache-0.11.0-h60886be_0.conda
  hash:
    sha256: c9e1daf3b17ec11a9bc36e02bac32f714488b8c1dc42d0f59e5a3fc5aeebc9ca
- name: sed
  version: '4.10'
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=14'
  url: linux-64/sed-4.10-h19d0853_0.conda
  hash:
    sha256: b013d2085ce4ac01daec7b30472e9f3b6c2d69eb3a3a85a6cee3e01a3cb4f61a
- name: setuptools
  version: 84.0.0
  dependencies:
    python: '>=3.10'
  url: noarch/setuptools-84.0.0-pyh332efcf_0.conda
  hash:
    sha256: 9e200ee5f9ff19a4d94e4b51c4856d53dec849f91032f345cf0c6bc3d51a7183
- name: simdjson
  version: 4.2.4
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=14'
    libstdcxx: '>=14'
  url: linux-64/simdjson-4.2.4-hb700be7_0.conda
  hash:
    sha256: ffe0c49e65486b485e66c7e116b1782189c970c16cb2fe9710a568e44bb9ede3
- name: six
  version: 1.17.0
  dependencies:
    python: ''
  url: noarch/six-1.17.0-pyhe01879c_1.conda
  hash:
    sha256: 458227f759d5e3fcec5d9b7acce54e10c9e1f4f4b7ec978f3bfd54ce4ee9853d
- name: sniffio
  version: 1.3.1
  dependencies:
    python: '>=3.10'
  url: noarch/sniffio-1.3.1-pyhd8ed1ab_2.conda
  hash:
    sha256: dce518f45e24cd03f401cb0616917773159a210c19d601c5f2d4e0e5879d30ad
- name: spdlog
  version: 1.17.0
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    fmt: '>=12.1.0,<12.2.0a0'
    libgcc: '>=14'
    libstdcxx: '>=14'
  url: linux-64/spdlog-1.17.0-hb6aa676_2.conda
  hash:
    sha256: 5fca627690d56c6f87a9dabafceee54cb75d7da392309bb080333948c048365a
- name: sysroot_linux-64
  version: '2.28'
  dependencies:
    __glibc: '>=2.28'
    kernel-headers_linux-64: 4.18.0 he073ed8_9
    tzdata: ''
  url: noarch/sysroot_linux-64-2.28-h4ee821c_9.conda
  hash:
    sha256: c47299fe37aebb0fcf674b3be588e67e4afb86225be4b0d452c7eb75c086b851
- name: tar
  version: '1.35'
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=14'
    libiconv: '>=1.18,<2.0a0'
  url: linux-64/tar-1.35-h3b78370_0.conda
  hash:
    sha256: eab162cadb948c91c14f18b6f30a7c270d682e820c4f2fdb0030c9fc99b3fa49
- name: tk
  version: 8.6.13
  dependencies:
    libgcc: '>=15'
    __glibc: '>=2.17,<3.0.a0'
    libzlib: '>=1.3.2,<2.0a0'
  url: linux-64/tk-8.6.13-noxft_h1df4ec4_4.conda
  hash:
    sha256: a1a241d172c1ccab067ba245206dd048bc3c2d1b84504b53c9468e99adfc16a1
- name: tomli
  version: 2.5.0
  dependencies:
    python: ''
  url: noarch/tomli-2.5.0-pyh5ded981_0.conda
  hash:
    sha256: 93b6f517fb7adff00b62be02b798d384a1b34d0e368fdb576fb248bcb3bb9ec7
- name: tqdm
  version: 4.70.1
  dependencies:
    python: ''
    __unix: ''
  url: noarch/tqdm-4.70.1-pyhfa0c392_0.conda
  hash:
    sha256: 7c40c84de3de3624c2a753496122dbb880903c796d183e9d4be6c15c310c4bab
- name: truststore
  version: 0.10.5
  dependencies:
    python: ''
  url: noarch/truststore-0.10.5-pyh5ded981_0.conda
  hash:
    sha256: 4c7ef6ecf5304b1b2f6ead87b6b4baf4b47df3183915c60fe4d186fbe76388bc
- name: typing-extensions
  version: 4.16.0
  dependencies:
    typing_extensions: ==4.16.0 pyhcf101f3_0
  url: noarch/typing-extensions-4.16.0-h69aa097_0.conda
  hash:
    sha256: b141933ece3518f6d7b75dfb59451e2f26b405a44c18e2518a83e9a02e09315c
- name: typing-inspection
  version: 0.4.4
  dependencies:
    python: ''
    typing_extensions: '>=4.15.0'
  url: noarch/typing-inspection-0.4.4-pyhcf101f3_0.conda
  hash:
    sha256: 293c66b208468d186a94ff486c2ffbf67859a2bde8c88e965fc9d06c517191b2
- name: typing_extensions
  version: 4.16.0
  dependencies:
    python: ''
  url: noarch/typing_extensions-4.16.0-pyhcf101f3_0.conda
  hash:
    sha256: 2d888f90af0686044882c74193ec80a90ec1943145d94a7b1b048958acda1848
- name: tzdata
  version: 2026c
  dependencies: {}
  url: noarch/tzdata-2026c-h151e31d_0.conda
  hash:
    sha256: b928c30ddcb0e3f544c6eade8352737e6e610e263276b90232db6a578ef899d8
- name: unearth
  version: 0.18.3
  dependencies:
    cached-property: '>=1.5.2'
    httpx: ''
    packaging: '>=20'
    python: '>=3.10'
    requests: '>=2.25'
  url: noarch/unearth-0.18.3-pyhd8ed1ab_0.conda
  hash:
    sha256: 00a56cdd16bf3a398f6e87d7696c92a3012d823b8e42ba7d3bda2ec2fa5d8947
- name: urllib3
  version: 2.8.0
  dependencies:
    backports.zstd: '>=1.0.0'
    brotli-python: '>=1.2.0'
    h2: '>=4,<5'
    pysocks: '>=1.5.6,<2.0,!=1.5.7'
    python: '>=3.11'
  url: noarch/urllib3-2.8.0-pyhd8ed1ab_0.conda
  hash:
    sha256: c5511c190ab55168ca412f3c54592fbf677ae6250784cb72b227a7cf3f538f7d
- name: wheel
  version: 0.48.0
  dependencies:
    packaging: '>=24.0'
    python: '>=3.10'
  url: noarch/wheel-0.48.0-pyhd8ed1ab_0.conda
  hash:
    sha256: ba64b29b6d418024cb565081a1799262cb2780d2534ff4c14f76aa858c4286cd
- name: which
  version: '2.25'
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libstdcxx: '>=14'
    libgcc: '>=14'
  url: linux-64/which-2.25-h171cf75_0.conda
  hash:
    sha256: 2bf9a40d86d29fd5c30d0febec99d06398143ddeece9ebb175cc5a6d20279943
- name: yaml-cpp
  version: 0.8.0
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=14'
    libstdcxx: '>=14'
  url: linux-64/yaml-cpp-0.8.0-h54a6638_1.conda
  hash:
    sha256: 425808ebd2a20bfc460995293995e1fa0510e93c300535e2ec3622bd3d84288c
- name: zipp
  version: 4.1.1
  dependencies:
    python: ''
  url: noarch/zipp-4.1.1-pyh5ded981_0.conda
  hash:
    sha256: 3aa601ef121f42dcb79400375e72f833ddc68bc6243f3e5535168b2d69cc9c70
- name: zlib
  version: 1.3.2
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libzlib: 1.3.2 h25fd6f3_3
  url: linux-64/zlib-1.3.2-h25fd6f3_3.conda
  hash:
    sha256: 16080a1c7724f7d25727cdc23c7658e0cec2db52448c1dc0c33467ee2c6e1c62
- name: zstd
  version: 1.5.7
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libzlib: '>=1.3.2,<2.0a0'
  url: linux-64/zstd-1.5.7-hb78ec9c_7.conda
  hash:
    sha256: 47d682b9f6d6ec9eb1a6e6c3e75ea6273e899e78fb7fc59f81d39745009fbc60
