#pragma once

#include <Eigen/Core>

/// Places on a sphere, given as a longitude, a height and a latitude. Angles are in degrees. The
/// radius is 180/π, so that a short straight distance equals the angle that it spans. A kernel of
/// straight distances is valid on the sphere, which one of distances along the surface need not be.
namespace shardgp {

Eigen::Vector3d on_sphere(const Eigen::Vector3d& place);
/// The inverse of `on_sphere`.
Eigen::Vector3d place_of(const Eigen::Vector3d& point);
/// Returns the derivatives of `on_sphere`, with a column for each element of `place`.
Eigen::Matrix3d sphere_jacobian(const Eigen::Vector3d& place);

}  // namespace shardgp
