# Written by `ucxx-build images.lock`. Do not edit.
# Spec and lock together: 2cb4a3bbb60dadb240eff7709dcd44c904ca92c6c27b4f0e480e57a2ae82b717
version: 1
metadata:
  content_hash:
    linux-64: 023c37a666bc8fbccdeee9698aa8f51d2ce968ac16091321ea9910fb2fdc4741
  channels:
  - url: conda-forge
    used_env_vars: []
  platforms:
  - linux-64
  sources:
  - ../specs/cuda-12.yml
package:
- name: _openmp_mutex
  version: '4.5'
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgomp: '>=7.5.0'
  url: linux-64/_openmp_mutex-4.5-20_gnu.conda
  hash:
    md5: a9f577daf3de00bca7c3c76c0ecbd1de
    sha256: 1dd3fffd892081df9726d7eb7e0dea6198962ba775bd88842135a4ddb4deb3c9
  category: main
  optional: false
- name: cuda-cccl_linux-64
  version: 12.9.27
  manager: conda
  platform: linux-64
  dependencies:
    cuda-version: '>=12.9,<12.10.0a0'
  url: noarch/cuda-cccl_linux-64-12.9.27-ha770c72_0.conda
  hash:
    md5: 87ff6381e33b76e5b9b179a2cdd005ec
    sha256: 2ee3b9564ca326226e5cda41d11b251482df8e7c757e333d28ec75213c75d126
  category: main
  optional: false
- name: cuda-crt-dev_linux-64
  version: 12.9.86
  manager: conda
  platform: linux-64
  dependencies:
    cuda-version: '>=12.9,<12.10.0a0'
  url: noarch/cuda-crt-dev_linux-64-12.9.86-ha770c72_2.conda
  hash:
    md5: 79d280de61e18010df5997daea4743df
    sha256: e6257534c4b4b6b8a1192f84191c34906ab9968c92680fa09f639e7846a87304
  category: main
  optional: false
- name: cuda-crt-tools
  version: 12.9.86
  manager: conda
  platform: linux-64
  dependencies:
    cuda-version: '>=12.9,<12.10.0a0'
  url: linux-64/cuda-crt-tools-12.9.86-ha770c72_2.conda
  hash:
    md5: 503a94e20d2690d534d676a764a1852c
    sha256: 2da9964591af14ba11b2379bed01d56e7185260ee0998d1a939add7fb752db45
  category: main
  optional: false
- name: cuda-cudart
  version: 12.9.79
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-cudart_linux-64: 12.9.79
    cuda-version: '>=12.9,<12.10.0a0'
    libgcc: '>=13'
    libstdcxx: '>=13'
  url: linux-64/cuda-cudart-12.9.79-h5888daf_0.conda
  hash:
    md5: cb15315d19b58bd9cd424084e58ad081
    sha256: 57d1294ecfaf9dc8cdb5fc4be3e63ebc7614538bddb5de53cfd9b1b7de43aed5
  category: main
  optional: false
- name: cuda-cudart-dev
  version: 12.9.79
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-cudart: 12.9.79
    cuda-cudart-dev_linux-64: 12.9.79
    cuda-cudart-static: 12.9.79
    cuda-version: '>=12.9,<12.10.0a0'
    libgcc: '>=13'
    libstdcxx: '>=13'
  url: linux-64/cuda-cudart-dev-12.9.79-h5888daf_0.conda
  hash:
    md5: ba38a7c3b4c14625de45784b773f0c71
    sha256: 04d8235cb3cb3510c0492c3515a9d1a6053b50ef39be42b60cafb05044b5f4c6
  category: main
  optional: false
- name: cuda-cudart-dev_linux-64
  version: 12.9.79
  manager: conda
  platform: linux-64
  dependencies:
    cuda-cccl_linux-64: ''
    cuda-cudart-static_linux-64: ''
    cuda-cudart_linux-64: ''
    cuda-version: '>=12.9,<12.10.0a0'
  url: noarch/cuda-cudart-dev_linux-64-12.9.79-h3f2d84a_0.conda
  hash:
    md5: 86e40eb67d83f1a58bdafdd44e5a77c6
    sha256: ffe86ed0144315b276f18020d836c8ef05bf971054cf7c3eb167af92494080d5
  category: main
  optional: false
- name: cuda-cudart-static
  version: 12.9.79
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-cudart-static_linux-64: 12.9.79
    cuda-version: '>=12.9,<12.10.0a0'
    libgcc: '>=13'
    libstdcxx: '>=13'
  url: linux-64/cuda-cudart-static-12.9.79-h5888daf_0.conda
  hash:
    md5: d3c4ac48f4967f09dd910d9c15d40c81
    sha256: 6261e1d9af80e1ec308e3e5e2ff825d189ef922d24093beaf6efca12e67ce060
  category: main
  optional: false
- name: cuda-cudart-static_linux-64
  version: 12.9.79
  manager: conda
  platform: linux-64
  dependencies:
    cuda-version: '>=12.9,<12.10.0a0'
  url: noarch/cuda-cudart-static_linux-64-12.9.79-h3f2d84a_0.conda
  hash:
    md5: b87bf315d81218dd63eb46cc1eaef775
    sha256: d435f8a19b59b52ce460ee3a6bfd877288a0d1d645119a6ba60f1c3627dc5032
  category: main
  optional: false
- name: cuda-cudart_linux-64
  version: 12.9.79
  manager: conda
  platform: linux-64
  dependencies:
    cuda-version: '>=12.9,<12.10.0a0'
  url: noarch/cuda-cudart_linux-64-12.9.79-h3f2d84a_0.conda
  hash:
    md5: 64508631775fbbf9eca83c84b1df0cae
    sha256: 6cde0ace2b995b49d0db2eefb7bc30bf00ffc06bb98ef7113632dec8f8907475
  category: main
  optional: false
- name: cuda-driver-dev
  version: 12.9.79
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-driver-dev_linux-64: ''
    cuda-version: '>=12.9,<12.10.0a0'
    libgcc: '>=13'
    libstdcxx: '>=13'
  url: linux-64/cuda-driver-dev-12.9.79-h5888daf_0.conda
  hash:
    md5: 5ad47d2005474ac032502e61cc5ae034
    sha256: 1aed57d1c2473f989c06a1aee16c7b017875ddf0dc58149192aee47632aab6d4
  category: main
  optional: false
- name: cuda-driver-dev_linux-64
  version: 12.9.79
  manager: conda
  platform: linux-64
  dependencies:
    cuda-version: '>=12.9,<12.10.0a0'
  url: noarch/cuda-driver-dev_linux-64-12.9.79-h3f2d84a_0.conda
  hash:
    md5: d411828daa36ac84eab210ba3bbe5a64
    sha256: a15574d966e73135a79d5e6570c87e13accdb44bd432449b5deea71644ad442c
  category: main
  optional: false
- name: cuda-nvcc-dev_linux-64
  version: 12.9.86
  manager: conda
  platform: linux-64
  dependencies:
    cuda-crt-dev_linux-64: 12.9.86
    cuda-nvvm-dev_linux-64: 12.9.86
    cuda-version: '>=12.9,<12.10.0a0'
    libgcc: '>=6'
    libnvptxcompiler-dev_linux-64: 12.9.86
  url: noarch/cuda-nvcc-dev_linux-64-12.9.86-he91c749_2.conda
  hash:
    md5: 19d4e090217f0ea89d30bedb7461c048
    sha256: a1672a34439a72869de9e011e935d41b62fc8dfb1a2700e85ed8a7a129b79981
  category: main
  optional: false
- name: cuda-nvcc-impl
  version: 12.9.86
  manager: conda
  platform: linux-64
  dependencies:
    cuda-cudart: '>=12.9.79,<13.0a0'
    cuda-cudart-dev: ''
    cuda-nvcc-dev_linux-64: 12.9.86
    cuda-nvcc-tools: 12.9.86
    cuda-nvvm-impl: 12.9.86
    cuda-version: '>=12.9,<12.10.0a0'
    libnvptxcompiler-dev: 12.9.86
  url: linux-64/cuda-nvcc-impl-12.9.86-h85509e4_2.conda
  hash:
    md5: 67458d2685e7503933efa550f3ee40f3
    sha256: 961cf20d411b7685cd744e6c6ed35efea547d095c62151d6f3053d9931bb994d
  category: main
  optional: false
- name: cuda-nvcc-tools
  version: 12.9.86
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-crt-tools: 12.9.86
    cuda-nvvm-tools: 12.9.86
    cuda-version: '>=12.9,<12.10.0a0'
    libgcc: '>=12'
    libstdcxx: '>=12'
  url: linux-64/cuda-nvcc-tools-12.9.86-he02047a_2.conda
  hash:
    md5: dc256c9864c2e8e9c817fbca1c84a4bc
    sha256: 0e849be7b5e4832ca218ec2c48a9ba3a15a984f629e2e54f38a53f4f57220341
  category: main
  optional: false
- name: cuda-nvvm-dev_linux-64
  version: 12.9.86
  manager: conda
  platform: linux-64
  dependencies:
    cuda-version: '>=12.9,<12.10.0a0'
  url: noarch/cuda-nvvm-dev_linux-64-12.9.86-ha770c72_2.conda
  hash:
    md5: 7b386291414c7eea113d25ac28a33772
    sha256: 522722dcaffd133e0c7500c69dc70e21ac34d6762dcbaabfe847439f944028f0
  category: main
  optional: false
- name: cuda-nvvm-impl
  version: 12.9.86
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-version: '>=12.9,<12.10.0a0'
    libgcc: '>=12'
  url: linux-64/cuda-nvvm-impl-12.9.86-h4bc722e_2.conda
  hash:
    md5: 82125dd3c0c4aa009faa00e2829b93d8
    sha256: f4d34556174e4faa9d374ba2244707082870e1bbc1bb441ad3d9d2cea37da6af
  category: main
  optional: false
- name: cuda-nvvm-tools
  version: 12.9.86
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-version: '>=12.9,<12.10.0a0'
    libgcc: '>=12'
  url: linux-64/cuda-nvvm-tools-12.9.86-h4bc722e_2.conda
  hash:
    md5: f9af26e4079adcd72688a8e8dbecb229
    sha256: 45f5e881ed0d973132a5475a0b5c066db6e748ef3a831a14dba8374b252e0067
  category: main
  optional: false
- name: cuda-version
  version: '12.9'
  manager: conda
  platform: linux-64
  dependencies: {}
  url: noarch/cuda-version-12.9-h4f385c5_3.conda
  hash:
    md5: b6d5d7f1c171cbd228ea06b556cfa859
    sha256: 5f5f428031933f117ff9f7fcc650e6ea1b3fef5936cf84aa24af79167513b656
  category: main
  optional: false
- name: libgcc
  version: 16.2.0
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    _openmp_mutex: '>=4.5'
  url: linux-64/libgcc-16.2.0-ha9f2e26_7.conda
  hash:
    md5: 735629b400b70eeab21a2ba8f5b1c2ce
    sha256: e031634c3a928f9594eba868bc46ef5230d6571a364a0c63215b06c4563bfcea
  category: main
  optional: false
- name: libgomp
  version: 16.2.0
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
  url: linux-64/libgomp-16.2.0-he0feb66_7.conda
  hash:
    md5: d904c7ddd95e026254b4b80808ee9e12
    sha256: 92a0bb350c7be6a4eedcb4e111c60aefd176018e6b1c009a6e025dbe9bbcd758
  category: main
  optional: false
- name: libnvptxcompiler-dev
  version: 12.9.86
  manager: conda
  platform: linux-64
  dependencies:
    cuda-version: '>=12.9,<12.10.0a0'
    libnvptxcompiler-dev_linux-64: 12.9.86
  url: linux-64/libnvptxcompiler-dev-12.9.86-ha770c72_2.conda
  hash:
    md5: 3fd926c321c6dbf386aa14bd8b125bfb
    sha256: 1e7a7b34f8639a5feb75ba864127059e4d83edfe1a516547f0dbb9941e7b8f8b
  category: main
  optional: false
- name: libnvptxcompiler-dev_linux-64
  version: 12.9.86
  manager: conda
  platform: linux-64
  dependencies:
    cuda-version: '>=12.9,<12.10.0a0'
  url: noarch/libnvptxcompiler-dev_linux-64-12.9.86-ha770c72_2.conda
  hash:
    md5: a66a909acf08924aced622903832a937
    sha256: 17952c32eac197a59c119fdf3fb6f08c6a29c225a80bae141ac904ad212b87dd
  category: main
  optional: false
- name: libstdcxx
  version: 16.2.0
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: 16.2.0
  url: linux-64/libstdcxx-16.2.0-h934c35e_7.conda
  hash:
    md5: 9b6707e0caca917fa6ea9ee473f37a5d
    sha256: fa7018298629fc429971fffd6ecba3d27a7b02e4e890d6a93ea01ffebe8cb745
  category: main
  optional: false
