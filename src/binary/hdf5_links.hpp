#pragma once

#include "files/hdf5.hpp"

namespace shardgp::h5 {

/// A path in a file that leads to a dataset, or that is a link to nothing.
struct Entry {
  std::string path;
  bool is_linked = false;  ///< the path goes through a soft or external link
  std::string identity;    ///< equal for two paths to the same dataset
  std::string cause;       ///< why it cannot be read, if the link is broken
};

/// Lists a file's datasets like `datasets_in`, but also follows soft and external links.
std::vector<Entry> entries_in(hid_t file);

/// Returns why a virtual dataset would be read with invented values, or an empty text if it is
/// whole or not virtual. HDF5 itself fills in for absent sources without a word.
std::string gap_in_virtual(hid_t dataset);

}  // namespace shardgp::h5
