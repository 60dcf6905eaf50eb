// Makes each slider follow the keyboard. Its container takes the focus, because the slider
// itself is rebuilt whenever its value is set.
$(document).on("shiny:connected", function () {
  $(".js-range-slider").each(function () {
    const input = $(this);
    const slider = input.data("ionRangeSlider");
    const { min, max, step } = slider.options;
    const box = input.closest(".form-group");
    const describe = () => {
      box.attr("aria-valuenow", slider.result.from).find(".irs-line").removeAttr("tabindex");
    };
    box.attr({
      tabindex: 0,
      role: "slider",
      "aria-label": box.find("label").text(),
      "aria-valuemin": min,
      "aria-valuemax": max,
    });
    box.on("keydown", function (event) {
      const now = slider.result.from;
      const to = {
        ArrowLeft: now - step,
        ArrowDown: now - step,
        ArrowRight: now + step,
        ArrowUp: now + step,
        PageDown: now - 10 * step,
        PageUp: now + 10 * step,
        Home: min,
        End: max,
      }[event.key];
      if (to === undefined) return;
      event.preventDefault();
      slider.update({ from: Math.min(Math.max(to, min), max) });
      input.trigger("change");
    });
    input.on("change", describe);
    describe();
  });
});
