#pragma once
#include "core/guess/Draft.h"

namespace wb::guess {
struct FittedShape {
    enum class Fit {
        Stated,  ///< By the host code.
        Sizes,   ///< A product of the sizes holds what was reached.
        Loose,   ///< Only a plain number does.
        Halo,    ///< It is read a little past such a product, and nothing says that it is padded.
        Overrun, ///< It is written past one, or read far past it.
    };
    Fit fit = Fit::Loose;
    std::vector<std::string> extents; ///< They hold all that was reached.
    std::vector<std::string> implied; ///< For a halo or an overrun: the smaller shape that the source implies.
};

/// The shapes, in expressions, that best explain how far a trial reached into its buffers.
class ShapeFitter {
public:
    ShapeFitter(const Problem& problem, const Draft& draft, Evaluation& evaluation)
        : m_problem(problem), m_draft(draft), m_evaluation(evaluation) {}

    /// If the trial ran only some of the blocks, the others may reach further.
    FittedShape fit(const Argument& buffer, const Footprint& use, bool isSample);
    /// For a buffer that the trial did not touch.
    std::vector<std::string> likelyShape(const Argument& buffer);

private:
    using Extents = std::vector<std::string>;
    Extents shapeOfTexture(TextureGeometry geometry);
    double valueOf(const std::string& expression);
    double countOf(const Extents& extents);
    std::vector<std::string> factors() const;
    std::vector<Extents> products(const Argument& buffer) const;
    std::vector<Extents> paddedSizes(const Argument& buffer) const;
    std::vector<Extents> geometries() const;
    std::optional<Extents> nearest(const std::vector<Extents>& candidates, double lowest, double highest,
                                   double reached);
    std::optional<Extents> withComponents(const std::vector<Extents>& bases, double reached);
    Extents inRows(const Argument& buffer, double reached);
    std::optional<FittedShape> overrun(const Argument& buffer, const Footprint& use,
                                       const std::vector<Extents>& candidates, double reached);
    FittedShape fitCount(const Argument& buffer, const Footprint& use, double reached, bool isSample);

    const Problem& m_problem;
    const Draft& m_draft;
    Evaluation& m_evaluation;
    std::map<std::string, double> m_values;
};
} // namespace wb::guess
