#include "files/netcdf_file.hpp"

#include <netcdf.h>

#include <cerrno>

#include "core/errors.hpp"
#include "files/hdf5.hpp"

namespace shardgp::nc {
namespace {

// libnetcdf would take a name such as http://host/file for a URL. This path starts with a slash,
// and never has two in a row.
Path local_path(const Path& path) {
  std::error_code error;
  const Path resolved = std::filesystem::weakly_canonical(std::filesystem::absolute(path), error);
  return error ? std::filesystem::absolute(path).lexically_normal() : resolved;
}

}  // namespace

Handle::Handle(const Path& path) : path_(path) {
  const auto lock = h5::lock();
  h5::start_library();
  check(nc_open(local_path(path).c_str(), NC_NOWRITE, &id_));
}

Handle::Handle(Path path, const Path& draft) : path_(std::move(path)), is_written_(true) {
  const auto lock = h5::lock();
  h5::start_library();
  check(nc_create(local_path(draft).c_str(), NC_NETCDF4 | NC_CLOBBER, &id_));
}

Handle::~Handle() {
  const auto lock = h5::lock();
  if (id_ >= 0) nc_close(id_);
}

void Handle::check(int status) const {
  if (status == NC_NOERR) return;
  if (is_written_) {
    if (status == NC_EHDFERR && errno != 0) fail_to_write(path_);
    fail(Fault::write, "cannot write {}: {}", path_.string(), nc_strerror(status));
  }
  fail(Fault::data, "cannot read {}: it may be damaged or cut short ({})", path_.string(),
       nc_strerror(status));
}

void Handle::close() { check(nc_close(std::exchange(id_, -1))); }

}  // namespace shardgp::nc
