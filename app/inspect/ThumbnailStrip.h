#pragma once
#include "core/insight/Events.h"

#include <QListWidget>

namespace wb {
/// A small picture of each buffer, for choosing one.
class ThumbnailStrip : public QListWidget {
    Q_OBJECT
public:
    ThumbnailStrip();
    void show(const std::vector<Buffer>& buffers, int current, const ElementSets& marks);

private:
    struct Thumbnail {
        Buffer buffer;
        QIcon icon;
    };
    std::vector<Thumbnail> m_unmarked; ///< Inputs stay the same from run to run.
};
} // namespace wb
