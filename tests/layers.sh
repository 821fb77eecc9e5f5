#!/usr/bin/env bash
# A folder of src/ includes only folders before it, and each library stays in its one folder.
set -euo pipefail
cd "$(dirname "$0")/../src"
rows=(backend cuda core linalg "kernels likelihoods spatial" model "optim objectives predict" "engine metrics" gpu
  files "archives sources" "csv binary writers" tables sound options data job trainers methods
  search train plot analysis "report sweep tools series update" "validation decisions" mpi api cli)

status=0
refuse() { # the folder, and a pattern that its files must not include
  if grep -rnE "#include [<\"]($2)" "$1"; then status=1; fi
}
later=$(echo */ | tr -d /)
for row in "${rows[@]}"; do
  for folder in $row; do
    [[ -d $folder ]] || continue
    for other in $later; do
      [[ $other == "$folder" ]] || refuse "$folder" "$other/"
    done
    [[ $folder == mpi ]] || refuse "$folder" 'mpi\.h'
    [[ $folder =~ ^(files|archives|binary|writers)$ ]] || refuse "$folder" 'hdf5\.h|files/hdf5\.hpp'
    [[ $folder =~ ^(files|binary|writers)$ ]] || refuse "$folder" 'netcdf[a-z_]*\.h>|files/netcdf_'
    [[ $folder == decisions ]] || refuse "$folder" 'nlopt'
    [[ $folder == sound ]] || refuse "$folder" 'sndfile\.h'
    # Above the engine, nothing knows how the CPU packs its matrices or cuts rows into tiles.
    [[ $later == *engine* ]] || refuse "$folder" 'linalg/(packed|products)\.hpp'
    [[ $later == *gpu* ]] || ! grep -rnw tile_rows "$folder" || status=1
    # Only a backend can read device memory, and only the module calls CUDA.
    [[ $folder =~ ^(backend|cuda)$ ]] || refuse "$folder" 'backend/(elementwise|kernel_leaves)'
    [[ $folder == cuda ]] || refuse "$folder" 'cuda_|cublas|cusolver'
    [[ $folder == cli ]] || refuse "$folder" 'boost/program_options'
  done
  for folder in $row; do later=$(tr ' ' '\n' <<<"$later" | grep -vx "$folder" || true); done
done
[[ -z $later ]] || { echo "not placed in any row: $later"; status=1; }
refuse ../include "($(echo */ | tr -d / | tr ' ' '|'))/"
# Only src/methods knows the methods by name.
! grep -rnE '"(svgp|sgpr|fitc|dtc|pep|exact|deep|neighbors)"' . --exclude-dir=methods | grep -v 'method = "svgp"' || status=1
exit $status
