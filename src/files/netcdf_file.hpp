#pragma once

#include "files/file.hpp"

/// A thin layer over libnetcdf. The library is not thread-safe and calls HDF5, so every use of it
/// must hold `h5::lock()`.
namespace shardgp::nc {

/// An open NetCDF file. Every failure throws an `Error` that names the file.
class Handle {
 public:
  /// Opens a file for reading.
  explicit Handle(const Path& path);
  /// Creates the NetCDF-4 file `draft`, which messages call `path`.
  Handle(Path path, const Path& draft);
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle();

  [[nodiscard]] int id() const { return id_; }
  [[nodiscard]] const Path& path() const { return path_; }
  /// Throws unless `status`, the result of a call to libnetcdf, means success.
  void check(int status) const;
  /// A full disk may show only when the file is closed, so a writer closes it explicitly.
  void close();

 private:
  Path path_;
  bool is_written_ = false;
  int id_ = -1;
};

}  // namespace shardgp::nc
