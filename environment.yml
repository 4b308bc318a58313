# Everything that the build needs, for machines where you have no root. docs/install.md has the commands.
name: isoflop
channels:
  - conda-forge
dependencies:
  - cxx-compiler
  - c-compiler
  - cmake
  - make
  - bison
  - cli11
  - d3
  - eigen
  - fmt
  - hdf5
  - libdeflate
  - libevent
  - nlohmann_json
  - openssl
  - tomlplusplus
  - xsimd
  - gnuplot
  - python
  - pip
