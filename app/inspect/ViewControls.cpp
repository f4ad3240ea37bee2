#include "app/inspect/ViewControls.h"

#include "app/common/Strings.h"
#include "app/common/Widgets.h"
#include "core/support/Text.h"

namespace wb {
namespace {
QLineEdit* smallEdit(const QString& name, const QString& placeholder, const QString& tip) {
    auto* edit = named<QLineEdit>(name);
    edit->setPlaceholderText(placeholder);
    edit->setToolTip(tip);
    edit->setMinimumWidth(44);
    edit->setMaximumWidth(130);
    return edit;
}

} // namespace

ViewControls::ViewControls(ViewState& state, TableView& table)
    : m_state(state), m_field(named<QComboBox>("Field")), m_map(named<QComboBox>("Colour map")),
      m_low(smallEdit("Low", tr("low"), tr("The low end of the scale. Leave it empty to follow the data."))),
      m_high(smallEdit("High", tr("high"), tr("The high end of the scale. Leave it empty to follow the data."))),
      m_shape(smallEdit("Shape", tr("reshape"),
                        tr("View it in another shape, such as 64, 64. One number gives the width."))),
      m_slice(named<QSpinBox>("Slice")), m_notation(named<QComboBox>("Notation")),
      m_index(smallEdit("Go to", tr("go to index"), tr("An index, such as 1000 or 3, 7"))) {
    m_map->addItems(colourMapNames());
    m_notation->addItems({tr("Decimal"), tr("Hex"), tr("Bits")});
    m_slice->setPrefix(tr("slice "));
    m_field->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    m_field->setMaximumWidth(130);
    fillWith(this, row({m_field, m_map, m_notation, m_low, m_high, m_shape, m_slice, m_index, nullptr}));

    connect(m_field, &QComboBox::activated, this, [this] {
        m_state.settings().field = m_field->currentData().toInt();
        m_state.reload();
    });
    connect(m_map, &QComboBox::activated, this, [this](int map) {
        m_state.settings().map = ColourMap(map);
        emit m_state.changed();
    });
    connect(m_slice, &QSpinBox::valueChanged, this, [this](int slice) {
        m_state.settings().slice = uint64_t(slice);
        emit m_state.changed();
    });
    connect(m_notation, &QComboBox::currentIndexChanged, this,
            [&table](int notation) { table.setNotation(TableView::Notation(notation)); });
    connect(m_low, &QLineEdit::textEdited, this, &ViewControls::setRange);
    connect(m_high, &QLineEdit::textEdited, this, &ViewControls::setRange);
    connect(m_shape, &QLineEdit::editingFinished, this, &ViewControls::reshape);
    connect(m_index, &QLineEdit::returnPressed, this, &ViewControls::goToIndex);
    connect(&state, &ViewState::changed, this, &ViewControls::refresh);
    connect(&state, &ViewState::selected, this, &ViewControls::refresh);
}

void ViewControls::refresh() {
    const ViewSettings& settings = m_state.settings();
    const ViewKind kind = m_state.kind();
    const std::vector<Field>& fields = m_state.series().buffer.type.fields;
    const QSignalBlocker quiet(m_slice);
    m_field->clear();
    if (fields.size() == 3 || fields.size() == 4)
        m_field->addItem(fields.size() == 3 ? "RGB" : "RGBA", ViewSettings::asColours);
    for (size_t index = 0; index < fields.size(); ++index)
        m_field->addItem(qt(fields[index].name), int(index));
    m_field->setCurrentIndex(m_field->findData(
        m_state.showsColours() && kind == ViewKind::Image ? ViewSettings::asColours : int(m_state.series().field)));
    m_map->setCurrentIndex(int(settings.map));
    m_slice->setMaximum(int(std::min<uint64_t>(m_state.slices() - 1, INT32_MAX)));
    m_slice->setValue(int(settings.slice));
    const auto showUnlessTyping = [](QLineEdit* edit, const QString& text) {
        edit->hasFocus() ? void() : edit->setText(text);
    };
    showUnlessTyping(m_low, settings.low ? QString::number(*settings.low) : "");
    showUnlessTyping(m_high, settings.high ? QString::number(*settings.high) : "");
    showUnlessTyping(m_shape, qt(formatShape(settings.shape)));

    const bool hasScale = (kind == ViewKind::Image || kind == ViewKind::Plot) && !m_state.hasOverlay();
    m_field->setVisible(fields.size() > 1 && kind != ViewKind::Table);
    m_map->setVisible(kind == ViewKind::Image && !m_state.showsColours() && !m_state.series().minus &&
                      !m_state.scale().isCyclic());
    m_low->setVisible(hasScale);
    m_high->setVisible(hasScale);
    m_shape->setVisible(kind == ViewKind::Image || kind == ViewKind::Table);
    m_slice->setVisible(kind == ViewKind::Image && m_state.slices() > 1);
    m_notation->setVisible(kind == ViewKind::Table);
    m_index->setVisible(kind == ViewKind::Table || kind == ViewKind::Plot);
}

void ViewControls::setRange() {
    const auto numberOf = [](const QLineEdit* edit) {
        const auto number = parseLiteral(edit->text().toStdString());
        return number && std::isfinite(*number) ? std::optional(double(*number)) : std::nullopt;
    };
    m_state.settings().low = numberOf(m_low);
    m_state.settings().high = numberOf(m_high);
    emit m_state.changed();
}

void ViewControls::reshape() {
    const uint64_t count = m_state.original().count();
    Shape shape = numbersIn(m_shape->text());
    if (shape.size() == 1 && shape[0] > 0 && shape[0] < count)
        shape.insert(shape.begin(), count / shape[0]);
    if (!m_shape->text().trimmed().isEmpty() && (shape.empty() || countOf(shape) != count))
        return complain(m_shape, tr("The sizes must multiply to %1.").arg(count));
    if (std::exchange(m_state.settings().shape, shape) != shape) {
        m_state.settings().zoom = 0;
        m_state.reload();
    }
}

void ViewControls::goToIndex() {
    const Shape index = numbersIn(m_index->text());
    const Shape shape = index.size() == 1 ? Shape{m_state.series().count()} : m_state.shape();
    if (!std::ranges::equal(index, shape, std::less()))
        return complain(m_index, tr("That is no index into %1 elements.").arg(qt(formatShape(m_state.shape()))));
    uint64_t element = 0;
    for (size_t axis = 0; axis < shape.size(); ++axis)
        element = element * shape[axis] + index[axis];
    m_state.select(element);
}
} // namespace wb
