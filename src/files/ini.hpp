#pragma once

#include <string>
#include <vector>

#include "files/file.hpp"

namespace shardgp {

struct IniEntry {
  std::string key;  ///< in lower case, with `-` for `_`
  std::string value;
  std::string place;  ///< "run.ini, line 3"
};

/// Lines of `key = value`. Sections only group them. `#` or `;` starts a comment at the start of
/// a line or after a space, outside quotes. Quotes around a whole value are removed.
std::vector<IniEntry> read_ini(const Path& path);

/// A line that `read_ini` reads back as this key and value.
std::string ini_line(const std::string& key, const std::string& value);

}  // namespace shardgp
