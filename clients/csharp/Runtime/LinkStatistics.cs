namespace Reckon
{
    public struct LinkStatistics
    {
        private readonly Native.Link link;

        internal LinkStatistics(Native.Link link)
        {
            this.link = link;
        }

        /// <summary>How often reconciliation has moved the player by more than a centimetre.</summary>
        public uint Corrections => link.Corrections;
        public float RttSeconds => link.RttSeconds;
        public float JitterSeconds => link.JitterSeconds;
        /// <summary>A share of about the last hundred packets.</summary>
        public float LossUp => link.LossUp;
        public float LossDown => link.LossDown;
        /// <summary>Between the last two frames that sent anything.</summary>
        public float SendIntervalSeconds => link.SendIntervalSeconds;
        /// <summary>How far behind the zone's clock the others are drawn.</summary>
        public float ViewDelaySeconds => link.ViewDelaySeconds;
        public ulong PacketsSent => link.PacketsSent;
        public ulong PacketsReceived => link.PacketsReceived;
        public ulong BytesSent => link.BytesSent;
        public ulong BytesReceived => link.BytesReceived;
    }
}
