# Written by `ucxx-build images.lock`. Do not edit.
# Spec and lock together: 21222d2eb447be1fe91ef27c97f9d05de3a74b305f727910b9a0791f0d011c54
version: 1
metadata:
  content_hash:
    linux-64: 9b92464958eb8e3961b44b27659db750a719d97dc96c3d8878462ef13814ee11
  channels:
  - url: conda-forge
    used_env_vars: []
  platforms:
  - linux-64
  sources:
  - ../specs/cuda-13.yml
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
  version: 13.2.75
  manager: conda
  platform: linux-64
  dependencies:
    cuda-version: '>=13.2,<13.3.0a0'
  url: noarch/cuda-cccl_linux-64-13.2.75-ha770c72_0.conda
  hash:
    md5: 2a66581b5e2fba97243e6a7b3ea70061
    sha256: afff92110ab09005b43047128d8c56b49ca96ef6425b2de8121ddf8e5d9c52fd
  category: main
  optional: false
- name: cuda-crt-dev_linux-64
  version: 13.2.51
  manager: conda
  platform: linux-64
  dependencies:
    cuda-version: '>=13.2,<13.3.0a0'
  url: noarch/cuda-crt-dev_linux-64-13.2.51-ha770c72_0.conda
  hash:
    md5: 6f4a609f3d142d4b22728823955249e9
    sha256: dd9a74a40b196b1ea150b17ca8fb539dd8f75edd349af354a7bae6dbb43e43b4
  category: main
  optional: false
- name: cuda-crt-tools
  version: 13.2.51
  manager: conda
  platform: linux-64
  dependencies:
    cuda-version: '>=13.2,<13.3.0a0'
  url: linux-64/cuda-crt-tools-13.2.51-ha770c72_0.conda
  hash:
    md5: a1467c19129362c1c81538ec35779b09
    sha256: b3a0fbf6c0ef9cf88bd2020d46af67334b10317cc6f8781649a61bbcb5677982
  category: main
  optional: false
- name: cuda-cudart
  version: 13.2.51
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-cudart_linux-64: 13.2.51
    cuda-version: '>=13.2,<13.3.0a0'
    libgcc: '>=14'
    libstdcxx: '>=14'
  url: linux-64/cuda-cudart-13.2.51-hecca717_0.conda
  hash:
    md5: 29f5b46965bd82b0e9cc27a96d13f2bd
    sha256: 9cc44fd4914738a32cf5c801925a08c61ce45b5534833cf1df1621236a9a321d
  category: main
  optional: false
- name: cuda-cudart-dev
  version: 13.2.51
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-cudart: 13.2.51
    cuda-cudart-dev_linux-64: 13.2.51
    cuda-cudart-static: 13.2.51
    cuda-version: '>=13.2,<13.3.0a0'
    libgcc: '>=14'
    libstdcxx: '>=14'
  url: linux-64/cuda-cudart-dev-13.2.51-hecca717_0.conda
  hash:
    md5: 9b35a56418b6cbbde5ea5f7d84c26317
    sha256: f6d81c961b6212389c07ffc9dc1268966db63aa351d46875effee40447eb9dd8
  category: main
  optional: false
- name: cuda-cudart-dev_linux-64
  version: 13.2.51
  manager: conda
  platform: linux-64
  dependencies:
    cuda-cccl_linux-64: ''
    cuda-cudart-static_linux-64: ''
    cuda-cudart_linux-64: ''
    cuda-version: '>=13.2,<13.3.0a0'
  url: noarch/cuda-cudart-dev_linux-64-13.2.51-h376f20c_0.conda
  hash:
    md5: 7e5cf4b991525b7b1a2cfa3f1c81462e
    sha256: 86dd0dc301bab5263d63f13d47b02507e0cf2fd22ff9aefa37dea2dd03c6df83
  category: main
  optional: false
- name: cuda-cudart-static
  version: 13.2.51
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-cudart-static_linux-64: 13.2.51
    cuda-version: '>=13.2,<13.3.0a0'
    libgcc: '>=14'
    libstdcxx: '>=14'
  url: linux-64/cuda-cudart-static-13.2.51-hecca717_0.conda
  hash:
    md5: daec4c4dc0355adcdf009dceb3b94259
    sha256: d4a316038b02161e04a864c8cd146d2ec62cbd114eb951197c6ef6042d3c46c4
  category: main
  optional: false
- name: cuda-cudart-static_linux-64
  version: 13.2.51
  manager: conda
  platform: linux-64
  dependencies:
    cuda-version: '>=13.2,<13.3.0a0'
  url: noarch/cuda-cudart-static_linux-64-13.2.51-h376f20c_0.conda
  hash:
    md5: aa9c7d5cd427042ffbd59c9ef6014f98
    sha256: e3cc51809bd8be0a96bbe01a668f08e6e611c8fba60426c4d9f10926f3159456
  category: main
  optional: false
- name: cuda-cudart_linux-64
  version: 13.2.51
  manager: conda
  platform: linux-64
  dependencies:
    cuda-version: '>=13.2,<13.3.0a0'
  url: noarch/cuda-cudart_linux-64-13.2.51-h376f20c_0.conda
  hash:
    md5: 51a1624c7e26d8821b5d959ee7ecb517
    sha256: e1d943a5582c8e171c9dcf2c0c72ddd5bf0a2ac9acd6ed15898d69d618cf53c6
  category: main
  optional: false
- name: cuda-driver-dev
  version: 13.2.51
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-driver-dev_linux-64: ''
    cuda-version: '>=13.2,<13.3.0a0'
    libgcc: '>=14'
    libstdcxx: '>=14'
  url: linux-64/cuda-driver-dev-13.2.51-hecca717_0.conda
  hash:
    md5: 85d7ced5d90c74a596f82d6cc82e2e95
    sha256: 4f2a105a7fb6c5e9ecba7a67490ef906329b1bbb64e8d77edfa387b6d86c2f7f
  category: main
  optional: false
- name: cuda-driver-dev_linux-64
  version: 13.2.75
  manager: conda
  platform: linux-64
  dependencies:
    cuda-version: '>=13.2,<13.3.0a0'
  url: noarch/cuda-driver-dev_linux-64-13.2.75-h376f20c_0.conda
  hash:
    md5: a3fcf07a7dba934172ad464931773730
    sha256: adf85566baf27c8b05785807d6a21b3bb60264cd1b198a83cef4aac84dd74021
  category: main
  optional: false
- name: cuda-nvcc-dev_linux-64
  version: 13.2.51
  manager: conda
  platform: linux-64
  dependencies:
    cuda-crt-dev_linux-64: 13.2.51
    cuda-nvvm-dev_linux-64: 13.2.51
    cuda-version: '>=13.2,<13.3.0a0'
    libgcc: '>=6'
    libnvptxcompiler-dev_linux-64: 13.2.51
  url: noarch/cuda-nvcc-dev_linux-64-13.2.51-he91c749_0.conda
  hash:
    md5: a782b3d666cf4c893fe8594582a7643f
    sha256: 1b2b2cc5b5dc24e7781bad5b24e4c6ae448fc07e688464a147b7c48386256f1d
  category: main
  optional: false
- name: cuda-nvcc-impl
  version: 13.2.51
  manager: conda
  platform: linux-64
  dependencies:
    cuda-cudart: '>=13.2.51,<14.0a0'
    cuda-cudart-dev: ''
    cuda-nvcc-dev_linux-64: 13.2.51
    cuda-nvcc-tools: 13.2.51
    cuda-nvvm-impl: 13.2.51
    cuda-version: '>=13.2,<13.3.0a0'
    libnvptxcompiler-dev: 13.2.51
  url: linux-64/cuda-nvcc-impl-13.2.51-h85509e4_0.conda
  hash:
    md5: 00497cae2918c937f85fe05914f82136
    sha256: 86c7f65b81f7dd94f285972453079fc26819c11ceb04c42f6f69a57294caf489
  category: main
  optional: false
- name: cuda-nvcc-tools
  version: 13.2.51
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-crt-tools: 13.2.51
    cuda-nvvm-tools: 13.2.51
    cuda-version: '>=13.2,<13.3.0a0'
    libgcc: '>=12'
    libstdcxx: '>=12'
  url: linux-64/cuda-nvcc-tools-13.2.51-he02047a_0.conda
  hash:
    md5: 8d79f74f86fe0075ebf9d71c018a0a38
    sha256: 59ff905733d54b786a80126943bc5d0b8637a370175a294ddc114e1178c26a34
  category: main
  optional: false
- name: cuda-nvvm-dev_linux-64
  version: 13.2.51
  manager: conda
  platform: linux-64
  dependencies:
    cuda-version: '>=13.2,<13.3.0a0'
  url: noarch/cuda-nvvm-dev_linux-64-13.2.51-ha770c72_0.conda
  hash:
    md5: 57724ac113f7435762d0c39e1b1ad341
    sha256: f00fce92bf7f1da314654f7693f571a014aaa2ba1fae3762634f3e5be254da83
  category: main
  optional: false
- name: cuda-nvvm-impl
  version: 13.2.51
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-version: '>=13.2,<13.3.0a0'
    libgcc: '>=12'
  url: linux-64/cuda-nvvm-impl-13.2.51-h4bc722e_0.conda
  hash:
    md5: 3c3872ff2bd6cc6368dcd4b35bb995f2
    sha256: bea7cbd2ff0f8bf07e0b90d522b4834533b4024237322c09f1b3875970c4abc9
  category: main
  optional: false
- name: cuda-nvvm-tools
  version: 13.2.51
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-version: '>=13.2,<13.3.0a0'
    libgcc: '>=12'
  url: linux-64/cuda-nvvm-tools-13.2.51-h4bc722e_0.conda
  hash:
    md5: 2df6cd3b3d6d1365a2979285703056f9
    sha256: da5fd2dc57df2047215ff76f295685b1e1e586a46c2e46214120458cee18ee80
  category: main
  optional: false
- name: cuda-version
  version: '13.2'
  manager: conda
  platform: linux-64
  dependencies: {}
  url: noarch/cuda-version-13.2-he2cc418_3.conda
  hash:
    md5: 45676e3dd76b30ec613f1f822d450eff
    sha256: 64aebe8ccb3a2c3ff446d3c0c0e88ef4fdb069a5732c03539bf3a37243c4c679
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
  version: 13.2.51
  manager: conda
  platform: linux-64
  dependencies:
    cuda-version: '>=13.2,<13.3.0a0'
    libnvptxcompiler-dev_linux-64: 13.2.51
  url: linux-64/libnvptxcompiler-dev-13.2.51-ha770c72_0.conda
  hash:
    md5: f16221f700fd30678a8ed0ab2c02bf55
    sha256: 5ff315c17548ae58dd43ed1c98ff8ff0832e09ec050df36469cd440f8913c545
  category: main
  optional: false
- name: libnvptxcompiler-dev_linux-64
  version: 13.2.51
  manager: conda
  platform: linux-64
  dependencies:
    cuda-version: '>=13.2,<13.3.0a0'
  url: noarch/libnvptxcompiler-dev_linux-64-13.2.51-ha770c72_0.conda
  hash:
    md5: 12719c0d9a0c04a7f3f6e9a3ce67cc7f
    sha256: 418f84b11dee409e73508781941e5bab4975d58f9dfa45390f569e184d1d2629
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
