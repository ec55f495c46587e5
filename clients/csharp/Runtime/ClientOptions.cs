namespace Reckon
{
    /// <summary>How a correction to the player's own position is hidden.</summary>
    public enum Smoothing : uint { Snap, Decay, Blend }

    public enum SendPolicy : uint { AsConfigured, Bounded, Fixed, Paper }

    /// <summary>
    /// Switches that may change at any time. Get them from the client, change some, and set them. A client refuses ones
    /// made with <c>new</c>, which would turn off whatever was not mentioned.
    /// </summary>
    public struct ClientOptions
    {
        internal Native.Options Raw;

        public bool Prediction { get => Raw.Prediction != 0; set => Raw.Prediction = value ? 1u : 0u; }
        public bool Reconciliation { get => Raw.Reconciliation != 0; set => Raw.Reconciliation = value ? 1u : 0u; }
        public bool Interpolation { get => Raw.Interpolation != 0; set => Raw.Interpolation = value ? 1u : 0u; }
        public Smoothing Smoothing { get => Raw.Smoothing; set => Raw.Smoothing = value; }
        public SendPolicy SendPolicy { get => Raw.SendPolicy; set => Raw.SendPolicy = value; }
        /// <summary>Asks for Entered, Left and PartChanged events. At first, all that is in view enters.</summary>
        public bool ViewEvents { get => Raw.ViewEvents != 0; set => Raw.ViewEvents = value ? 1u : 0u; }
    }
}
