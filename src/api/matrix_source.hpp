#pragma once

#include "core/team.hpp"
#include "shardgp/model.hpp"
#include "sources/source.hpp"

namespace shardgp {

/// Presents the matrices of all ranks as one table, in rank order, and sets `targets` to the names
/// of the columns of `y`. The matrices must outlive the result. Collective: if shapes or columns do
/// not match, all ranks throw.
std::unique_ptr<Source> matrix_source(const MatrixRef& x, const MatrixRef& y,
                                      std::vector<Column> columns, const ReadOptions& reading,
                                      Team& team, Names& targets);

/// Presents one matrix of this rank as a table, which the matrix must outlive.
std::unique_ptr<Source> matrix_source(const MatrixRef& cells, std::vector<Column> columns,
                                      const ReadOptions& reading);

}  // namespace shardgp
