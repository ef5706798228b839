# For tools/dev/release, which has built the files already.
package:
  name: jitsight
  version: ${{ env.get("JITSIGHT_VERSION") }}

source:
  path: ${{ env.get("JITSIGHT_FILES") }}
  use_gitignore: false

build:
  script: cp -r bin lib share "$PREFIX"
  # They run from any folder as they are.
  dynamic_linking:
    binary_relocation: false

requirements:
  run:
    - __glibc >=2.28

about:
  summary: Sizes, names, source lines and stacks for code from LLVM's JITs
