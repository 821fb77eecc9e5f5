#include "core/state_dict.hpp"

#include <cassert>

#include "core/bytes.hpp"

namespace shardgp {
namespace {

// The checksum in every model file is taken over this encoding, so it must never change.
struct Encoder {
  std::function<void(std::string_view)> write;

  void operator()(const StateDict::Values& values) {
    for (const auto& [name, value] : values) {
      (*this)(name);
      (*this)(static_cast<Index>(value->index()));
      std::visit(*this, *value);
    }
  }
  void operator()(Index value) { write(bytes_of(std::span(&value, 1))); }
  void operator()(double value) { write(bytes_of(std::span(&value, 1))); }
  void operator()(const std::string& text) {
    (*this)(std::ssize(text));
    write(text);
  }
  void operator()(const Names& names) {
    (*this)(std::ssize(names));
    for (const std::string& name : names) (*this)(name);
  }
  template <int Cols>
  void operator()(const Eigen::Matrix<double, Eigen::Dynamic, Cols>& array) {
    (*this)(array.rows());
    (*this)(array.cols());
    write(bytes_of(array));
  }
  void operator()(const SharedMatrix& matrix) { (*this)(*matrix); }
};

struct Decoder {
  std::string_view bytes;

  void copy_to(void* out, Index count) {
    const auto size = static_cast<std::size_t>(count);
    assert(size <= bytes.size());
    if (size > 0) std::memcpy(out, bytes.data(), size);
    bytes.remove_prefix(size);
  }
  template <class Scalar>
  Scalar scalar() {
    Scalar value{};
    copy_to(&value, sizeof value);
    return value;
  }
  std::string text() {
    std::string result(static_cast<std::size_t>(scalar<Index>()), ' ');
    copy_to(result.data(), std::ssize(result));
    return result;
  }
  Names names() {
    Names result(static_cast<std::size_t>(scalar<Index>()));
    for (std::string& name : result) name = text();
    return result;
  }
  template <class Array>
  Array array() {
    const auto rows = scalar<Index>();
    Array result(rows, scalar<Index>());
    copy_to(result.data(), result.size() * Index{sizeof(double)});
    return result;
  }
  StateDict::Value value() {
    switch (scalar<Index>()) {  // the position of the type in StateDict::Value
      case 0:
        return scalar<Index>();
      case 1:
        return scalar<double>();
      case 2:
        return text();
      case 3:
        return names();
      case 4:
        return array<Vector>();
      default:
        return SharedMatrix(array<Matrix>());
    }
  }
};

}  // namespace

void StateDict::nest(const std::string& folder, const StateDict& part) {
  for (const auto& [name, value] : part.values_)
    values_[fmt::format("{}/{}", folder, name)] = value;
}

StateDict StateDict::part(const std::string& folder) const {
  const std::string prefix = folder + '/';
  StateDict result;
  for (auto at = values_.lower_bound(prefix); at != values_.end(); ++at) {
    if (!at->first.starts_with(prefix)) break;
    result.values_[at->first.substr(prefix.size())] = at->second;
  }
  return result;
}

std::vector<StateDict> StateDict::numbered(const std::string& folder) const {
  std::vector<StateDict> parts;
  while (true) {
    StateDict next = part(fmt::format("{}/{}", folder, parts.size()));
    if (next.empty()) return parts;
    parts.push_back(std::move(next));
  }
}

std::string StateDict::to_bytes() const {
  std::size_t size = 0;
  Encoder{[&](std::string_view piece) { size += piece.size(); }}(values_);
  std::string bytes;
  bytes.reserve(size);
  Encoder{[&](std::string_view piece) { bytes += piece; }}(values_);
  return bytes;
}

StateDict StateDict::from_bytes(std::string_view bytes) {
  StateDict result;
  Decoder decode{bytes};
  while (!decode.bytes.empty()) {
    const std::string name = decode.text();
    result.set(name, decode.value());
  }
  return result;
}

std::uint64_t StateDict::checksum() const {
  return hash_pieces([&](const auto& add) { Encoder{add}(values_); });
}

}  // namespace shardgp
