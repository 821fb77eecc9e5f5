#!/bin/sh
# Starts MPI ranks on this machine only, with Open MPI 4, Open MPI 5 or MPICH. There may be more ranks
# than cores, and the user may be root, as in a container. $MPIRUN names the launcher.
#   jobs/local-mpirun.sh RANKS COMMAND...
mpirun=${MPIRUN:-mpirun}
ranks=$1
shift

export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_pml=ob1 OMPI_MCA_mpi_yield_when_idle="${OMPI_MCA_mpi_yield_when_idle:-$((ranks > $(nproc)))}"
case $("$mpirun" --version 2>&1) in
*"Open MPI) "[1-4].* | *OpenRTE*)
  exec "$mpirun" -np "$ranks" --oversubscribe --bind-to none -q \
    --mca btl self,vader --mca oob_tcp_if_include lo "$@"
  ;;
*"Open MPI"*)
  exec "$mpirun" -np "$ranks" --oversubscribe --bind-to none --mca btl self,sm "$@"
  ;;
*)
  exec "$mpirun" -np "$ranks" "$@"
  ;;
esac
