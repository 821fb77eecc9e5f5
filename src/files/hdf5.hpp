#pragma once

#include <hdf5.h>

#include <mutex>
#include <utility>
#include <vector>

#include "core/text.hpp"
#include "files/file.hpp"

/// A thin layer of ownership and error checks over HDF5's C interface.
namespace shardgp::h5 {

/// Thrown for any failed call. Whoever knows the file and the purpose turns it into an `Error`.
struct Failure : std::exception {
  int cause;  ///< errno
  Failure();
};

template <class Status>
Status check(Status status) {
  if (status < 0) throw Failure();
  return status;
}

/// HDF5 is not always built for threads, and any of a caller's threads may read a table or save a
/// model. Hold this around every use. A thread may take it more than once.
[[nodiscard]] std::unique_lock<std::recursive_mutex> lock();

/// Owns any HDF5 identifier.
class Handle {
 public:
  Handle() = default;
  explicit Handle(hid_t id) : id_(check(id)) {}
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, -1)) {}
  Handle& operator=(Handle&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Handle() {
    if (id_ < 0) return;
    const auto held = lock();
    H5Idec_ref(id_);
  }

  /// A full disk may show only when a dataset or file is closed, so writers close explicitly.
  void close() { check(H5Idec_ref(std::exchange(id_, -1))); }
  operator hid_t() const { return id_; }  // NOLINT(google-explicit-constructor)

 private:
  hid_t id_ = -1;
};

using Shape = std::vector<hsize_t>;

/// By the signature, not the name.
bool is_hdf5(const Path& path);
Handle open(const Path& path);
/// In the 1.10 format, whose metadata has checksums. Members keep their order of creation.
Handle create(const Path& path);

/// Scalar if `shape` is empty.
Handle space(const Shape& shape);
Shape shape_of(hid_t dataset);
/// Creation properties without time stamps, so that equal contents give equal files. With a
/// `chunk`, each chunk has a checksum.
Handle dataset_properties(const Shape& chunk);
/// UTF-8, `size` bytes long or H5T_VARIABLE.
Handle string_type(std::size_t size);

/// The paths of all datasets, in their order of creation where that was recorded.
Names datasets_in(hid_t file);

/// Reads `count` strings of either kind through `read(memory type, buffer)`.
Names read_strings(hid_t type, std::size_t count, const std::function<herr_t(hid_t, void*)>& read);

void write_attribute(hid_t object, const char* name, const std::string& text);
/// These two are empty if there is no such attribute.
Names text_attribute(hid_t object, const char* name);
std::optional<double> number_attribute(hid_t object, const char* name);

std::string library_version();

}  // namespace shardgp::h5
