// Slice the joint distribution by what one observer says, and divide each slice by the sum of all.
// The quotients share their eigenvectors, one per hidden class, and the eigenvalues of quotient k
// are that observer's chances of saying k (Anandkumar, Hsu and Kakade 2012; Kim 2018, appendix).
//
// No matrix here is ever resized: Eigen 3.4 frees the old buffer twice if that allocation fails.
// Products are lazy because Eigen's blocked ones round differently from one CPU to the next.

#include "core/math/three_views.h"

#include <Eigen/Eigenvalues>
#include <Eigen/SVD>
#include <tuple>

#include "core/math/assignment.h"
#include "core/math/probability.h"

namespace crowd {
namespace {

using Matrix = Eigen::MatrixXd;
using Eigen::Index;

constexpr int kDraws = 10;
constexpr double kSingular = 1e-8;    // Least ratio of singular values in an invertible matrix.
constexpr double kNegligible = 1e-3;  // The same, for those that a pseudo-inverse keeps.
// Rows this close are a saddle that EM cannot leave. Complex eigenvalues give such rows.
constexpr double kLeastRowDistance = 0.01;

Matrix product(const Matrix& left, const Matrix& right) { return left.lazyProduct(right); }

struct PseudoInverse {
  Matrix matrix;
  bool full_rank;
};

PseudoInverse pseudo_inverse(const Matrix& matrix, double least_ratio) {
  const Eigen::JacobiSVD<Matrix, Eigen::NoQRPreconditioner> svd(
      matrix, Eigen::ComputeFullU | Eigen::ComputeFullV);
  if (svd.info() != Eigen::Success) return {Matrix::Zero(matrix.rows(), matrix.cols()), false};
  Matrix scaled = svd.matrixV();
  bool full_rank = true;
  for (Index k = 0; k < matrix.cols(); ++k) {
    const bool kept = svd.singularValues()[k] > least_ratio * svd.singularValues()[0];
    scaled.col(k) *= kept ? 1 / svd.singularValues()[k] : 0;
    full_rank = full_rank && kept;
  }
  return {product(scaled, svd.matrixU().transpose()), full_rank};
}

// Empty if the other two observers' joint distribution is singular.
std::vector<Matrix> quotients_for(std::size_t view, std::span<const double> joint, Index size) {
  std::vector<Matrix> slices(size, Matrix(Matrix::Zero(size, size)));
  Matrix total = Matrix::Zero(size, size);
  for (Index at = 0; at < size * size * size; ++at) {
    const std::array said{at / (size * size), at / size % size, at % size};
    slices[said[view]](said[(view + 1) % 3], said[(view + 2) % 3]) = joint[at];
    total(said[(view + 1) % 3], said[(view + 2) % 3]) += joint[at];
  }
  const PseudoInverse inverse = pseudo_inverse(total, kSingular);
  if (!inverse.full_rank) return {};
  for (Matrix& slice : slices) slice = product(slice, inverse.matrix);
  return slices;
}

struct Diagonals {
  bool complex = false;
  double residue = 0;          // The squares left off the diagonals.
  std::vector<double> values;  // At [eigenvector * size + matrix].
};

// Changes all matrices to the eigenbasis of a random blend of them. One basis keeps the classes in
// one order, which sorting each matrix's own eigenvalues would not.
std::optional<Diagonals> diagonalise(const std::vector<Matrix>& matrices, Random& random,
                                     Runtime& runtime) {
  const auto size = static_cast<Index>(matrices.size());
  Matrix blend = Matrix::Zero(size, size);
  for (const Matrix& matrix : matrices) blend += random.normal() * matrix;
  const Eigen::EigenSolver<Matrix> solver(blend);
  if (solver.info() != Eigen::Success) return std::nullopt;
  runtime.poll();
  // A complex pair comes as its real and its imaginary part.
  Matrix basis = solver.pseudoEigenvectors();
  for (Index c = 0; c < size; ++c) basis.col(c).normalize();
  const PseudoInverse inverse = pseudo_inverse(basis, kSingular);
  if (!inverse.full_rank) return std::nullopt;

  Diagonals result{.values = std::vector<double>(size * size)};
  for (Index k = 0; k < size; ++k) {
    runtime.poll();
    result.complex = result.complex || solver.eigenvalues()[k].imag() != 0;
    Matrix changed = product(product(inverse.matrix, matrices[k]), basis);
    for (Index c = 0; c < size; ++c)
      result.values[(c * size) + k] = std::exchange(changed(c, c), 0);
    result.residue += changed.squaredNorm();
  }
  return std::isfinite(result.residue) ? std::optional(std::move(result)) : std::nullopt;
}

bool has_equal_rows(std::span<const double> matrix, std::size_t size) {
  for (std::size_t first = 0; first < size; ++first) {
    for (std::size_t second = 0; second < first; ++second) {
      double distance = 0;
      for (std::size_t k = 0; k < size; ++k) {
        distance += std::abs(matrix[(first * size) + k] - matrix[(second * size) + k]);
      }
      if (distance < kLeastRowDistance) return true;
    }
  }
  return false;
}

// Empty on failure.
std::vector<double> confusion_of(std::size_t view, std::span<const double> joint, std::size_t size,
                                 Random& random, Runtime& runtime) {
  const std::vector<Matrix> quotients = quotients_for(view, joint, static_cast<Index>(size));
  std::optional<Diagonals> best;
  for (int draw = 0; draw < kDraws && !quotients.empty(); ++draw) {
    auto next = diagonalise(quotients, random, runtime);
    if (next && (!best ||
                 std::tie(next->complex, next->residue) < std::tie(best->complex, best->residue))) {
      best = std::move(next);
    }
  }
  if (!best) return {};
  const std::span rows(best->values);
  for (std::size_t c = 0; c < size; ++c) project_onto_simplex(rows.subspan(c * size, size));
  if (has_equal_rows(rows, size)) return {};
  std::vector<double> confusion;
  for (const std::size_t c : greatest_trace_order(rows, size, runtime)) {
    confusion.insert(confusion.end(), &rows[c * size], &rows[c * size] + size);
  }
  return confusion;
}

// Eigen reads the rows as columns and writes them back likewise, which inversion does not mind.
std::vector<double> inverted(const std::vector<double>& matrix, std::size_t classes) {
  const auto size = static_cast<Index>(classes);
  const Matrix inverse =
      pseudo_inverse(Eigen::Map<const Matrix>(matrix.data(), size, size), kNegligible).matrix;
  return {inverse.data(), inverse.data() + inverse.size()};
}

}  // namespace

std::optional<ThreeViews> separate_views(std::span<const double> joint, std::size_t classes,
                                         Random& random, Runtime& runtime) {
  ThreeViews views;
  std::vector<double> mean_confusion(classes * classes);
  for (std::size_t view = 0; view < 3; ++view) {
    views.confusion[view] = confusion_of(view, joint, classes, random, runtime);
    if (views.confusion[view].empty()) return std::nullopt;
    views.inverse[view] = inverted(views.confusion[view], classes);
    for (std::size_t at = 0; at < mean_confusion.size(); ++at) {
      mean_confusion[at] += views.confusion[view][at] / 3;
    }
    runtime.poll();
  }

  std::vector<double> said(classes);
  for (std::size_t at = 0; at < joint.size(); ++at) {
    for (const std::size_t k : {at / (classes * classes), at / classes % classes, at % classes}) {
      said[k] += joint[at] / 3;
    }
  }
  const std::vector<double> inverse = inverted(mean_confusion, classes);
  views.prior.resize(classes);
  for (std::size_t at = 0; at < inverse.size(); ++at) {
    views.prior[at % classes] += said[at / classes] * inverse[at];
  }
  project_onto_simplex(views.prior);
  return views;
}

}  // namespace crowd
