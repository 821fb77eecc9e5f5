#pragma once

#include <hdf5.h>

#include <mutex>
#include <utility>
#include <vector>

#include "core/text.hpp"
#include "files/file.hpp"

/// A thin layer of ownership and error checks over HDF5's C interface.
namespace shardgp::h5 {

/// Thrown when an HDF5 call fails. A caller that knows the file and the operation converts it into
/// an `Error`.
struct Failure : std::exception {
  int cause;  ///< errno
  Failure();
};

template <class Status>
Status check(Status status) {
  if (status < 0) throw Failure();
  return status;
}

/// Takes the lock that must be held around every use of HDF5. The library is not always built
/// thread-safe, and any of a caller's threads may read a table or save a model. A thread may take
/// the lock more than once.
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

/// Prepares HDF5 for use, with file locks off. `open` and `create` call this themselves.
void start_library();

/// Returns whether a file is HDF5, judging by its signature and not by its name.
bool is_hdf5(const Path& path);
Handle open(const Path& path);
/// Creates a file in the HDF5 1.10 format, whose metadata has checksums. The file records the order
/// in which its members are created.
Handle create(const Path& path);

/// Creates a dataspace, which is scalar if `shape` is empty.
Handle space(const Shape& shape);
Shape shape_of(hid_t dataset);
/// Returns dataset creation properties without time stamps, so that equal contents give equal
/// files. If `chunk` is not empty, the dataset is chunked and each chunk has a checksum.
Handle dataset_properties(const Shape& chunk);
/// Returns a UTF-8 string type. `size` is its length in bytes, or H5T_VARIABLE.
Handle string_type(std::size_t size);

/// Returns the names in a group, in their order of creation if the file records that.
Names members_of(hid_t group);
/// Returns the paths of all datasets, in the same order. Soft and external links are not followed.
Names datasets_in(hid_t file);

/// Reads `count` strings of fixed or variable length, by calling `read(memory type, buffer)`.
Names read_strings(hid_t type, std::size_t count, const std::function<herr_t(hid_t, void*)>& read);

void write_attribute(hid_t object, const char* name, const std::string& text);
/// Returns an empty result if there is no such attribute.
Names text_attribute(hid_t object, const char* name);

/// Returns the cause and the remedy for a message if the library lacks this compression filter, and
/// otherwise an empty text.
std::string missing_filter(H5Z_filter_t filter);

std::string library_version();

}  // namespace shardgp::h5
